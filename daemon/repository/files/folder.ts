import { randomUUID } from "node:crypto";
import fs, { constants } from "node:fs";
import { posix } from "node:path";
import { errnoOf } from "../../host/errors";
import { NO_LINKS, READ_WITHOUT_WAITING } from "../../host/open-flags";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { inWorkingFolder } from "./working-folder";

export const TEMPORARY_PREFIX = ".agent-bridge-tmp-";

const OPEN_FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | NO_LINKS;
const OPEN_FILE = READ_WITHOUT_WAITING | NO_LINKS;
const CREATE_FILE = constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL | NO_LINKS;

/**
 * An open folder of a tree that a command may be changing at this moment. It is reached one name
 * at a time without following a link, and its entries are addressed through the open
 * folder itself, so swapping a parent for a link redirects nothing.
 */
export class Folder {
  private constructor(
    private readonly descriptor: number,
    private readonly root: string,
    /** From the root; "" for the root. */
    readonly path: string,
  ) {}

  static openRoot(root: string): Folder {
    const location = fs.realpathSync(root);
    return new Folder(fs.openSync(location, OPEN_FOLDER), location, "");
  }

  /** Lends a path to one of its entries, for a call that does not follow a link in the last place. */
  at<T>(name: string, call: (path: string) => T): T {
    if (process.platform === "linux") return call(`/proc/self/fd/${this.descriptor}/${name}`);
    const location = `${this.root}/${this.path}`;
    if (process.platform !== "darwin") return call(`${location}/${name}`);
    return inWorkingFolder(this.descriptor, location, () => call(`./${name}`));
  }

  move(name: string, target: Folder, newName: string): void {
    const moveTo = (to: string) => this.at(name, (from) => fs.renameSync(from, to));
    if (process.platform !== "darwin") {
      target.at(newName, moveTo);
      return;
    }

    // Only one folder can be the working one, so it goes by way of the root, which cannot be swapped.
    const stop = `${this.root}/${TEMPORARY_PREFIX}${randomUUID()}`;
    const moveOn = (to: string) => fs.renameSync(stop, to);
    moveTo(stop);
    try {
      target.at(newName, moveOn);
    } catch (error) {
      this.at(name, moveOn);
      throw error;
    }
  }

  pathOf(name: string): string {
    return posix.join(this.path, name);
  }

  entries(): fs.Dirent[] {
    return this.at("", (path) => fs.readdirSync(path, { withFileTypes: true }));
  }

  stat(name: string): fs.Stats | undefined {
    return this.at(name, (path) => fs.lstatSync(path, { throwIfNoEntry: false }));
  }

  openFolder(name: string, create = false): Folder {
    if (create && !this.stat(name)) this.at(name, fs.mkdirSync);
    const descriptor = this.open(name, OPEN_FOLDER);
    return new Folder(descriptor, this.root, this.pathOf(name));
  }

  /** Opens a regular file that has no other name, which could be outside the tree. */
  withFile<T>(name: string, use: (descriptor: number, stats: fs.Stats) => T): T {
    const descriptor = this.open(name, OPEN_FILE);
    try {
      const stats = fs.fstatSync(descriptor);
      this.requirePlainFile(name, stats);
      return use(descriptor, stats);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  read(name: string, maxBytes: number): Buffer {
    return this.withFile(name, (descriptor, { size }) => {
      if (size > maxBytes) {
        const problem = `"${this.pathOf(name)}" has ${size} bytes, and the limit is ${maxBytes}.`;
        throw new BridgeError("too_large", `${problem} Use a command such as head or grep on it.`);
      }
      const bytes = Buffer.allocUnsafe(size);
      return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, size, 0));
    });
  }

  /** Puts a new file in that place in one step, so nothing is ever written through a link. */
  replace(name: string, content: Buffer | string, mode: number): void {
    const temporary = TEMPORARY_PREFIX + randomUUID();
    const descriptor = this.at(temporary, (path) => fs.openSync(path, CREATE_FILE, mode));
    try {
      fs.writeFileSync(descriptor, content);
      this.at(temporary, (from) => this.at(name, (to) => fs.renameSync(from, to)));
    } catch (error) {
      this.at(temporary, (path) => fs.rmSync(path, { force: true }));
      throw error;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  requirePlainFile(name: string, stats: fs.Stats): void {
    const path = this.pathOf(name);
    if (stats.isSymbolicLink()) throw this.linkRefusal(name);
    if (stats.isDirectory()) throw invalidInput(`"${path}" is a folder. Name a file in it.`);
    if (!stats.isFile())
      throw invalidInput(`"${path}" is not a regular file. It can only be deleted.`);
    if (stats.nlink > 1) {
      throw invalidInput(
        `"${path}" is a hard link. Read it with a command, or delete and rewrite it.`,
      );
    }
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }

  private open(name: string, flags: number): number {
    try {
      return this.at(name, (path) => fs.openSync(path, flags));
    } catch (error) {
      throw this.stat(name)?.isSymbolicLink() ? this.linkRefusal(name) : error;
    }
  }

  private linkRefusal(name: string): BridgeError {
    const target = this.at(name, (path) => fs.readlinkSync(path));
    const link = `"${this.pathOf(name)}" is a symbolic link to "${target}"`;
    return invalidInput(
      `${link}. Links are not followed: use the real path if it is in the worktree.`,
    );
  }
}

/** Calls `use` with the open folder that holds `path`, which `confinedPath` or Git has checked. */
export function withParent<T>(
  root: string,
  path: string,
  options: { create: boolean },
  use: (folder: Folder, name: string) => T,
): T {
  const names = path.split("/");
  const name = names.pop();
  if (!name) throw invalidInput("That is the worktree itself. Name a file in it.");

  let folder = Folder.openRoot(root);
  try {
    for (const step of names) {
      const parent = folder;
      folder = parent.openFolder(step, options.create);
      parent.close();
    }
    return use(folder, name);
  } catch (error) {
    throw explained(error, path);
  } finally {
    folder.close();
  }
}

/** Nothing if `withParent` refuses: the file is gone, or a link on the way leads out of the tree. */
export function ifReachable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof BridgeError) return undefined;
    throw error;
  }
}

/** Node's own messages name descriptors, which mean nothing to an agent. */
export function explained(error: unknown, path: string): unknown {
  const errno = errnoOf(error);
  switch (errno) {
    case undefined:
      return error;
    case "ENOENT":
      return new BridgeError("not_found", `"${path}" does not exist. List the files to find it.`);
    case "ENOTDIR":
      return invalidInput(`A part of "${path}" is a file, not a folder. Check the path.`);
    case "ENOTEMPTY":
      return invalidInput(`The folder "${path}" is not empty. Delete its files first.`);
    case "ENAMETOOLONG":
      return invalidInput(`A name in "${path}" is too long. Choose a shorter one.`);
    case "EACCES":
      return invalidInput(`The permissions on "${path}" forbid this. Change them with chmod.`);
    default:
      return invalidInput(`"${path}" could not be used (${errno}). List its folder and try again.`);
  }
}

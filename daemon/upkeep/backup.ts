import { randomBytes } from "node:crypto";
import { constants, createWriteStream } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { errnoOf, messageOf } from "../host/errors";
import { BridgeError, invalidInput } from "../protocol/errors";
import type { Paths } from "../host/paths";
import { VERSION } from "../protocol/version";
import type { Store } from "../store/store";
import { ATTACHMENTS, DATABASE, MANIFEST, type Manifest, stateFolders } from "./archive-layout";

interface Source {
  paths: Paths;
  store: Store;
}

/** Resolves to the size of the file. One at a time, since they share a folder to gather in. */
export async function writeBackup(source: Source, file: string, signal: AbortSignal) {
  await requireFreeName(file);
  const gathered = gatheringDir(source.paths);
  const partial = join(dirname(file), `.agent-bridge-${randomBytes(6).toString("hex")}.partial`);
  try {
    await fs.mkdir(gathered, { mode: 0o700 });
    await gather(source, gathered, signal);
    const { create } = await import("tar");
    await pipeline(
      create({ cwd: gathered, gzip: true, strict: true }, await fs.readdir(gathered)),
      createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true }),
      { signal },
    );
    await publish(partial, file);
    return (await fs.stat(file)).size;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") await requireFreeName(file);
    const cause = signal.aborted ? "the daemon stopped" : messageOf(error);
    const fix = "Check the free space and the folder's permissions, and try again.";
    throw new BridgeError("conflict", `${file} was not written: ${cause}. ${fix}`);
  } finally {
    await fs.rm(partial, { force: true });
    await removeGathered(source.paths);
  }
}

/** Also for what a crash left. */
export function removeGathered(paths: Paths): Promise<void> {
  return fs.rm(gatheringDir(paths), { recursive: true, force: true });
}

function gatheringDir({ stateDir }: Paths): string {
  return join(stateDir, "backup-in-progress");
}

async function requireFreeName(file: string): Promise<void> {
  if (!isAbsolute(file)) {
    throw invalidInput(`"${file}" is not an absolute path. Give the whole path.`);
  }
  if (await fs.lstat(file).catch(() => undefined)) {
    const advice = "A backup never replaces anything: give the name of a new file.";
    throw new BridgeError("conflict", `${file} already exists. ${advice}`);
  }
  if (!(await fs.stat(dirname(file)).catch(() => undefined))?.isDirectory()) {
    const advice = `Create it, or put ${basename(file)} elsewhere.`;
    throw new BridgeError("not_found", `There is no folder ${dirname(file)}. ${advice}`);
  }
}

/**
 * The database goes first: a file is written before the row that names it, so each is then there.
 * All is copied, because tar fails on a file that grows or goes while it is read.
 */
async function gather({ paths, store }: Source, into: string, signal: AbortSignal): Promise<void> {
  const manifest: Manifest = {
    format: "agent-bridge-backup/1",
    version: VERSION,
    createdAt: Date.now(),
    attachmentsDir: paths.attachmentsDir,
    threadFilesDir: paths.threadFilesDir,
  };
  await store.copyTo(join(into, DATABASE));
  await fs.writeFile(join(into, MANIFEST), JSON.stringify(manifest, null, 2));
  const folders = { ...stateFolders(paths), [ATTACHMENTS]: paths.attachmentsDir };
  for (const [name, folder] of Object.entries(folders)) {
    await copyLiveFolder(folder, join(into, name), signal);
  }
}

/** Takes regular files only, so that no link leads it elsewhere and no pipe holds it up. */
async function copyLiveFolder(from: string, to: string, signal: AbortSignal): Promise<void> {
  await fs.mkdir(to, { mode: 0o700 });
  for (const entry of (await unlessGone(fs.readdir(from, { withFileTypes: true }))) ?? []) {
    signal.throwIfAborted();
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) await copyLiveFolder(source, copy, signal);
    if (entry.isFile()) await unlessGone(fs.copyFile(source, copy, constants.COPYFILE_FICLONE));
  }
}

function unlessGone<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return work.catch((error: unknown) => {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  });
}

/** A link, unlike a rename, fails if the name has been taken meanwhile. */
async function publish(partial: string, file: string): Promise<void> {
  try {
    await fs.link(partial, file);
  } catch {
    // Memory sticks and network shares have no links. There the name is claimed, then filled.
    await fs.writeFile(file, "", { flag: "wx", mode: 0o600 });
    await fs.rename(partial, file);
  }
}

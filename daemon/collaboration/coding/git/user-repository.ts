import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { BridgeError } from "../../../protocol/errors";
import { option } from "../../../protocol/option-wording";
import { refusal } from "../files/paths";
import { CommitReader } from "./commit-reader";
import { Git, type Identity } from "./git";
import { MAX_POINTER_BYTES, parsePointer } from "./lfs";

const OLDEST_GIT = "2.32";
const NAMED_FILES = 20;

export interface StatusEntry {
  code: string;
  path: string;
}

/** The user's own repository, with their settings but none of their programs. */
export class UserRepository {
  readonly commits: CommitReader;

  private constructor(
    readonly root: string,
    readonly git: Git,
  ) {
    this.commits = new CommitReader(git);
  }

  /** `folder` may be anywhere inside the checkout. */
  static async open(folder: string): Promise<UserRepository> {
    if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
      throw new BridgeError("not_found", `${folder} is not a folder. Name a Git repository.`);
    }
    const env = { HOME: homedir(), XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME ?? "" };
    const git = new Git(folder, { env });
    const found = await git.attempt(["rev-parse", "--show-toplevel"]);
    await requireRecentGit(git);
    if (found.exitCode !== 0) {
      throw refusal(
        found.stderr.includes("not a git repository")
          ? `${folder} is not in a Git repository. Run "git init" there and commit your files.`
          : `${folder} is not a checkout that Git can use: ${found.stderr}`,
      );
    }
    const root = found.stdout.toString().replace(/\n$/, "");
    return new UserRepository(root, new Git(root, { env, config: await filtersOff(git) }));
  }

  /** Such as "objects" or "info/exclude". */
  gitPath(name: string): Promise<string> {
    return this.git.text(["rev-parse", "--path-format=absolute", "--git-path", name]);
  }

  /** Null when HEAD is detached. */
  async currentBranch(): Promise<string | null> {
    return (await this.git.ask(["symbolic-ref", "-q", "HEAD"]))?.replace("refs/heads/", "") ?? null;
  }

  /** Staged, changed and untracked files. An untracked folder is named, and not its files. */
  async uncommitted(): Promise<string[]> {
    return (await this.status("normal")).map(({ path }) => path);
  }

  /** Each with the two letters of `git status --short`. */
  async status(untracked: "normal" | "all"): Promise<StatusEntry[]> {
    const options = [`--untracked-files=${untracked}`, "--ignore-submodules=dirty", "--no-renames"];
    const entries: StatusEntry[] = [];
    for (const entry of await this.git.fields(["status", "--porcelain", "-z", ...options])) {
      const [code, path] = [entry.slice(0, 2), entry.slice(3)];
      if (code !== " M" || !(await this.matchesLfsPointer(path))) entries.push({ code, path });
    }
    return entries;
  }

  async identity(): Promise<Identity> {
    const config = ["user.useConfigOnly=true"];
    const ident = await this.git.ask(["var", "GIT_AUTHOR_IDENT"], { config });
    const [, name, email] = /^(.+) <(.*)>/.exec(ident ?? "") ?? [];
    if (name && email) return { name, email };
    throw refusal(`Git does not know who you are in ${this.root}. Set user.name and user.email.`);
  }

  /** With its filter off, Git takes an LFS file that was merely touched for a changed one. */
  private async matchesLfsPointer(path: string): Promise<boolean> {
    const committed = await this.commits.entry(await this.git.text(["rev-parse", "HEAD"]), path);
    if (!committed || committed.size > MAX_POINTER_BYTES || committed.size === 0) return false;
    const pointer = parsePointer(await this.commits.blob(committed.id));
    if (!pointer) return false;
    const hash = createHash("sha256");
    await pipeline(createReadStream(join(this.root, path)), hash);
    return hash.digest("hex") === pointer.sha256;
  }
}

export interface Inspection {
  repository: UserRepository;
  /** The folder that was given, from the root; "" if it is the root. */
  subfolder: string;
  base: string;
  branch: string | null;
  /** Not part of the base. Empty unless a base was named. */
  uncommitted: string[];
}

/** Finds the commit to start from. Uncommitted work is refused unless `baseRef` names one. */
export async function inspectRepository(folder: string, baseRef?: string): Promise<Inspection> {
  const repository = await UserRepository.open(folder);
  const { root, git } = repository;
  const base = await git.resolveCommit(baseRef ?? "HEAD");
  if (!base) {
    throw refusal(
      (baseRef ?? "HEAD") === "HEAD"
        ? `${root} has no commit yet. Commit your files first.`
        : `"${baseRef ?? ""}" names no commit in ${root}. Give a branch, a tag or a commit id.`,
    );
  }

  const uncommitted = await repository.uncommitted();
  if (uncommitted.length > 0 && baseRef === undefined) {
    throw new BridgeError(
      "conflict",
      `${root} has uncommitted changes: ${nameSome(uncommitted)}. ` +
        `Commit or stash them, or start without them with ${option("base", "HEAD")}.`,
    );
  }
  const subfolder = relative(root, await realpath(folder));
  return { repository, subfolder, base, branch: await repository.currentBranch(), uncommitted };
}

export function nameSome(paths: string[]): string {
  const more = paths.length > NAMED_FILES ? ` and ${paths.length - NAMED_FILES} more` : "";
  return paths.slice(0, NAMED_FILES).join(", ") + more;
}

/** Resolves to its version. */
export async function requireRecentGit(git: Git): Promise<string> {
  const version = /\d+\.\d+/.exec((await git.ask(["--version"])) ?? "")?.[0];
  if (!version || version.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0) {
    const found = version ? `Git ${version}` : "none";
    throw refusal(`This needs Git ${OLDEST_GIT} or later, and the PATH has ${found}. Install it.`);
  }
  return version;
}

/** A .gitattributes can only choose among the filters that the user has defined. */
async function filtersOff(git: Git): Promise<string[]> {
  const keys = await git.ask(["config", "--name-only", "--get-regexp", "^filter\\."]);
  const filters = new Set(keys?.split("\n").map((key) => key.slice(0, key.lastIndexOf("."))));
  return [...filters].flatMap((filter) =>
    ["clean=", "smudge=", "process=", "required=false"].map((setting) => `${filter}.${setting}`),
  );
}

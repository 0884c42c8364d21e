import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { readOptional } from "../../host/read";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { Git, type Identity } from "./git";

const OLDEST_GIT = "2.32";

/** The PATH on which a Git that is recent enough was found. It need not be asked again. */
let checkedPath: string | undefined | null = null;

export interface StatusEntry {
  code: string;
  path: string;
}

/** The user's own repository, with their settings but none of their programs. */
export class UserRepository {
  private constructor(
    readonly root: string,
    readonly git: Git,
    /** What its worktrees share: objects, refs and `info`. */
    private readonly commonDir: string,
  ) {}

  /** `folder` may be anywhere inside the checkout. */
  static async open(folder: string): Promise<UserRepository> {
    if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
      throw new BridgeError("not_found", `${folder} is not a folder. Name a Git repository.`);
    }
    const env = { HOME: homedir(), XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME ?? "" };
    const git = new Git(folder, { env });
    const [found, filters] = await Promise.all([
      git.attempt(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]),
      filtersOff(git),
      checkedPath === process.env.PATH || requireRecentGit(git),
    ]);
    checkedPath = found.exitCode === 0 ? process.env.PATH : null;
    if (found.exitCode !== 0) {
      throw invalidInput(
        found.stderr.includes("not a git repository")
          ? `${folder} is not in a Git repository. Run "git init" there and commit your files.`
          : `${folder} is not a checkout that Git can use: ${found.stderr}`,
      );
    }
    const [root = "", commonDir = ""] = found.stdout.toString().split("\n");
    return new UserRepository(root, new Git(root, { env, config: filters }), commonDir);
  }

  /** Such as "objects" or "info/exclude". */
  sharedPath(name: string): string {
    return join(this.commonDir, name);
  }

  /** Such as "MERGE_HEAD", which each worktree has for itself. */
  gitPath(name: string): Promise<string> {
    return this.git.text(["rev-parse", "--path-format=absolute", "--git-path", name]);
  }

  /** Null when HEAD is detached. */
  async currentBranch(): Promise<string | null> {
    return (await this.git.ask(["symbolic-ref", "-q", "HEAD"]))?.replace("refs/heads/", "") ?? null;
  }

  async remotes(): Promise<string[]> {
    return (await this.git.text(["remote"])).split("\n").filter(Boolean);
  }

  /** Staged, changed and untracked files, each with the two letters of `git status --short`. */
  async status(): Promise<StatusEntry[]> {
    const options = ["--untracked-files=all", "--ignore-submodules=dirty", "--no-renames"];
    const entries = await this.git.fields(["status", "--porcelain", "-z", ...options]);
    return entries.map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) }));
  }

  async isPartial(): Promise<boolean> {
    const pattern = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;
    return (await this.git.ask(["config", "--get-regexp", pattern])) !== undefined;
  }

  /** The tracked files that a sparse checkout leaves off the disk. */
  async sparselyOmitted(): Promise<string[]> {
    if ((await this.git.ask(["config", "--bool", "core.sparseCheckout"])) !== "true") return [];
    const entries = await this.git.fields(["ls-files", "-t", "-z"]);
    return entries.filter((entry) => entry.startsWith("S ")).map((entry) => entry.slice(2));
  }

  /** The user's rules that are in no commit: those for all repositories, then for this one. */
  async personalRules(kind: "ignore" | "attributes"): Promise<[string, string]> {
    const [setting, local] =
      kind === "ignore"
        ? ["core.excludesFile", "info/exclude"]
        : ["core.attributesFile", "info/attributes"];
    const configHome = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
    const configured = await this.git.ask(["config", "--type=path", setting]);
    const global = resolve(this.root, configured ?? join(configHome, "git", kind));
    return [await readOptional(global), await readOptional(this.sharedPath(local))];
  }

  async identity(): Promise<Identity> {
    const config = ["user.useConfigOnly=true"];
    const ident = await this.git.ask(["var", "GIT_AUTHOR_IDENT"], { config });
    const [, name, email] = /^(.+) <(.*)>/.exec(ident ?? "") ?? [];
    if (name && email) return { name, email };
    throw invalidInput(
      `Git does not know who you are in ${this.root}. Set user.name and user.email.`,
    );
  }
}

/** Resolves to its version. */
export async function requireRecentGit(git: Git): Promise<string> {
  const version = /\d+\.\d+/.exec((await git.ask(["--version"])) ?? "")?.[0];
  if (!version || version.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0) {
    const found = version ? `Git ${version}` : "none";
    throw invalidInput(
      `This needs Git ${OLDEST_GIT} or later, and the PATH has ${found}. Install it.`,
    );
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

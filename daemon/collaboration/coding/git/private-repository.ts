import { appendFile, mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { removeFolder } from "../files/remove";
import { CommitReader, type Version } from "./commit-reader";
import { BRIDGE, Git, requireId } from "./git";
import type { UserRepository } from "./user-repository";

/** info/attributes outranks every .gitattributes: files are their bytes, and all diffs show. */
const NO_ATTRIBUTES =
  "* -text -crlf -ident -filter !eol !working-tree-encoding !diff !merge !conflict-marker-size " +
  "-export-ignore -export-subst\n";

/** A file's new content, a version that Git already has, or its removal. */
export type Edit = { path: string } & (
  { mode: string; content: Buffer } | Version | { deleted: true }
);

/**
 * A bare repository of our own that borrows the user's objects. It has none of their settings,
 * hooks, remotes or branches, so there is no program for a file to name and nothing to disturb.
 */
export class PrivateRepository {
  readonly git: Git;
  readonly commits: CommitReader;

  constructor(readonly dir: string) {
    this.git = isolatedGit(dir).with({ env: { GIT_DIR: dir } });
    this.commits = new CommitReader(this.git);
  }

  static async create(dir: string, user: UserRepository): Promise<PrivateRepository> {
    const format = await user.git.text(["rev-parse", "--show-object-format"]);
    await mkdir(join(dir, "info"), { recursive: true });
    await mkdir(join(dir, "scratch"));
    await isolatedGit(dir).text(["init", "--bare", "-q", `--object-format=${format}`]);
    await writeFile(join(dir, "info", "attributes"), NO_ATTRIBUTES);
    await writeFile(join(dir, "info", "exclude"), await personalExcludes(user));
    const shallow = await readOptional(await user.gitPath("shallow"));
    if (shallow) await writeFile(join(dir, "shallow"), shallow);

    const repository = new PrivateRepository(dir);
    await repository.borrowObjects(await user.gitPath("objects"));
    return repository;
  }

  /** Lends `use` a private repository that is removed afterwards. */
  static async borrowing<T>(
    user: UserRepository,
    use: (repository: PrivateRepository) => Promise<T>,
  ): Promise<T> {
    const dir = await mkdtemp(join(tmpdir(), "agent-bridge-git-"));
    try {
      return await use(await PrivateRepository.create(dir, user));
    } finally {
      await removeFolder(dir);
    }
  }

  borrowObjects(objectsDir: string): Promise<void> {
    return appendFile(this.alternatesFile, `${objectsDir}\n`);
  }

  /** What `git` needs to read in order to work inside one of its worktrees. */
  async readablePaths(): Promise<string[]> {
    return [this.dir, ...(await readFile(this.alternatesFile, "utf8")).trim().split("\n")];
  }

  /** The user's ignore rules that are in no commit. */
  excludes(): Promise<string> {
    return readFile(join(this.dir, "info", "exclude"), "utf8");
  }

  /** A commit on no branch. The same edits always give the same id. */
  async withEdits(commit: string, edits: Edit[]): Promise<string> {
    if (edits.length === 0) return commit;
    const deletionsFirst = edits.toSorted(
      (a, b) => Number("deleted" in b) - Number("deleted" in a),
    );
    const script = [
      `commit refs/unused\nmark :1\ncommitter ${BRIDGE.name} <${BRIDGE.email}> 0 +0000\n`,
      `data 17\nUncommitted work\nfrom ${requireId(commit)}\n`,
      ...deletionsFirst.flatMap(importCommand),
      "\nget-mark :1\nreset refs/unused\n\ndone\n",
    ];
    const input = Buffer.concat(script.map((part) => Buffer.from(part)));
    return this.git.text(["fast-import", "--quiet", "--done"], { input });
  }

  /** Gives the user's repository what it lacks of `commit`, which descends from its `known`. */
  async sendTo(user: UserRepository, commit: string, known: string): Promise<void> {
    const input = `${requireId(commit)}\n^${known}\n`;
    const pack = await this.git.bytes(["pack-objects", "--revs", "--stdout", "-q"], { input });
    await user.git.text(["unpack-objects", "-q"], { input: pack });
  }

  async withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(this.dir, "scratch", "s"));
    try {
      return await use(folder);
    } finally {
      await removeFolder(folder);
    }
  }

  private get alternatesFile(): string {
    return join(this.dir, "objects", "info", "alternates");
  }
}

function isolatedGit(cwd: string): Git {
  return new Git(cwd, {
    env: {
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_TEMPLATE_DIR: "",
    },
    config: [`user.name=${BRIDGE.name}`, `user.email=${BRIDGE.email}`, "core.fsync=committed"],
  });
}

function importCommand(edit: Edit): (string | Buffer)[] {
  const path = `"${edit.path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  if ("deleted" in edit) return [`D ${path}\n`];
  if ("id" in edit) return [`M ${edit.mode} ${edit.id} ${path}\n`];
  return [`M ${edit.mode} inline ${path}\ndata ${edit.content.length}\n`, edit.content, "\n"];
}

async function personalExcludes(user: UserRepository): Promise<string> {
  const configHome = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  const configured = await user.git.ask(["config", "--type=path", "core.excludesFile"]);
  const files = [configured ?? join(configHome, "git/ignore"), await user.gitPath("info/exclude")];
  return (await Promise.all(files.map(readOptional))).join("\n");
}

function readOptional(file: string): Promise<string> {
  return readFile(file, "utf8").catch(() => "");
}

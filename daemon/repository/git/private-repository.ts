import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { readOptional } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import { Attributes } from "./attributes";
import { CommitReader, type Version } from "./commit-reader";
import { BRIDGE, type Git, isolatedGit, requireId } from "./git";
import type { UserRepository } from "./user-repository";

/** info/attributes outranks every .gitattributes: files are their bytes, and all diffs show. */
const NO_ATTRIBUTES =
  "* -text -crlf -ident -filter !eol !working-tree-encoding !diff !merge !conflict-marker-size " +
  "-export-ignore -export-subst\n";

/** A file's new content, a version that Git already has, or its removal. */
export type Edit = { path: string } & (
  { mode: string; content: Buffer } | Version | { deleted: true }
);

/** The edit that gives a path this version, or removes it if there is none. */
export function editOf(path: string, version: Version | null): Edit {
  return version ? { path, mode: version.mode, id: version.id } : { path, deleted: true };
}

interface ObjectSelection {
  wanted: string[];
  /** Commits that are here already, with their history. */
  known?: string[];
  /** They come from a partial clone. */
  mayLackFiles?: boolean;
}

/**
 * A bare repository of our own. It has none of the user's settings, hooks, remotes or branches, so
 * there is no program for a file to name and nothing to disturb.
 */
export class PrivateRepository {
  readonly git: Git;
  readonly commits: CommitReader;
  readonly objectsDir: string;
  /** For its worktrees. Git itself converts nothing here. */
  readonly attributes: Attributes;

  constructor(readonly dir: string) {
    this.git = isolatedGit(dir).with({ env: { GIT_DIR: dir } });
    this.commits = new CommitReader(this.git);
    this.objectsDir = join(dir, "objects");
    this.attributes = new Attributes(this.attributesDir);
  }

  /** It has no objects yet. */
  static async create(dir: string, user: UserRepository): Promise<PrivateRepository> {
    const format = await user.git.text(["rev-parse", "--show-object-format"]);
    await mkdir(join(dir, "info"), { recursive: true });
    await mkdir(join(dir, "scratch"));
    await isolatedGit(dir).text(["init", "--bare", "-q", `--object-format=${format}`]);
    await writeFile(join(dir, "info", "attributes"), NO_ATTRIBUTES);
    await writeFile(join(dir, "info", "exclude"), (await user.personalRules("ignore")).join("\n"));
    const repository = new PrivateRepository(dir);
    await repository.copyShallowList(user);
    return repository;
  }

  /** Reads all of the user's objects, so no command may ever be shown this repository. */
  async borrowFrom(user: UserRepository): Promise<void> {
    const line = `${user.sharedPath("objects")}\n`;
    if ((await readOptional(this.alternatesFile)) !== line) {
      await writeFileAtomic(this.alternatesFile, line);
    }
    await this.copyShallowList(user);
  }

  get isBorrowing(): boolean {
    return existsSync(this.alternatesFile);
  }

  stopBorrowing(): Promise<void> {
    return rm(this.alternatesFile);
  }

  /** Packs objects of another store into this one. Resolves to the names of the pack's files. */
  async copyObjects(objectsDir: string, selection: ObjectSelection): Promise<string[]> {
    const { wanted, known = [], mayLackFiles = false } = selection;
    const options = ["--revs", "--delta-base-offset", "--non-empty", "-q"];
    if (mayLackFiles) options.push("--missing=allow-any");
    const id = await this.git.text(
      ["pack-objects", ...options, join(this.objectsDir, "pack/pack")],
      {
        input: [...wanted, ...known.map((commit) => `^${commit}`), ""].join("\n"),
        // Quoted, since a colon would end the path.
        env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objectsDir) },
      },
    );
    return id ? [`pack-${id}.pack`, `pack-${id}.idx`] : [];
  }

  async recordAttributes(user: UserRepository, commit: string): Promise<void> {
    await removeFolder(this.attributesDir);
    await Attributes.record(this.attributesDir, user, this.commits, commit);
  }

  /** Where a shallow clone's history ends. */
  shallowCommits(): Promise<string> {
    return readOptional(join(this.dir, "shallow"));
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

  private async copyShallowList(user: UserRepository): Promise<void> {
    const shallow = await readOptional(user.sharedPath("shallow"));
    const file = join(this.dir, "shallow");
    if (shallow === (await this.shallowCommits())) return;
    await (shallow ? writeFileAtomic(file, shallow) : rm(file, { force: true }));
  }

  private get attributesDir(): string {
    return join(this.dir, "base-attributes");
  }

  private get alternatesFile(): string {
    return join(this.objectsDir, "info", "alternates");
  }
}

function importCommand(edit: Edit): (string | Buffer)[] {
  const path = `"${edit.path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  if ("deleted" in edit) return [`D ${path}\n`];
  if ("id" in edit) return [`M ${edit.mode} ${edit.id} ${path}\n`];
  return [`M ${edit.mode} inline ${path}\ndata ${edit.content.length}\n`, edit.content, "\n"];
}

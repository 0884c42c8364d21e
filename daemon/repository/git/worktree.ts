import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { readOptional } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import { Files } from "../files/files";
import { withParent } from "../files/folder";
import { applyVersions, type Target } from "./apply";
import { MODE, type FileChange } from "./commit-reader";
import { addExtras } from "./extras";
import { agentIdentity, isFullId, requireId } from "./git";
import { LiveTree } from "./live-tree";
import type { Edit, PrivateRepository } from "./private-repository";
import { pathsOf, type Scan } from "./scanner";
import type { StateFile } from "./state";

export const DISPLACED_FOLDER = "displaced";

export interface Snapshot extends Omit<Scan, "edits"> {
  /** The live state as a commit on no branch; `head` itself if nothing has changed. */
  commit: string;
  head: string;
}

export interface Contribution extends Snapshot {
  /** Empty if there was nothing to commit. */
  changes: FileChange[];
}

/** One checkout, on a branch of its own in the private repository. */
export class Worktree {
  readonly root: string;
  /** Beside it, for build caches that its commands may write to. */
  readonly cachesDir: string;
  readonly branch: string;
  readonly files: Files;
  private readonly live: LiveTree;
  private readonly oneAtATime = pLimit(1);

  constructor(
    readonly name: string,
    private readonly repository: PrivateRepository,
    private readonly state: StateFile,
  ) {
    this.root = join(state.dir, name);
    this.cachesDir = `${this.root}.caches`;
    this.branch = `agent-bridge/${state.current.id}/${name}`;
    this.files = new Files(this.root, state.current.userRoot);
    this.live = new LiveTree(this.root, repository, state);
  }

  /** Replaces whatever is there with a checkout of `commit`, which descends from the base. */
  async checkOut(commit = this.state.current.base): Promise<void> {
    const { git, commits, attributes } = this.repository;
    const { base, extras } = this.state.current;
    await this.remove();
    await this.register();
    await this.pointAt(base);

    const omitted = new Set(extras.omitted);
    const files = (await commits.entries(base)).filter(
      ({ path, hasUtf8Name }) => hasUtf8Name && !omitted.has(path),
    );
    const treatmentOf = await attributes.of(pathsOf(files));
    const converted = files.filter(
      ({ path, mode }) => treatmentOf(path).crlfOnDisk && mode !== MODE.submodule,
    );
    const inTree = git.with({ env: { GIT_DIR: this.adminDir, GIT_WORK_TREE: this.root } });
    await inTree.onPaths(["checkout-index"], pathsOf(files));
    await this.write(converted.map((version) => ({ path: version.path, version })));
    await addExtras(this.root, this.repository, extras);
    if (commit === base) return;

    const differences = await commits.differences(base, commit);
    await this.write(differences.map(({ path, after }) => ({ path, version: after })));
    await this.pointAt(commit);
  }

  /** Does nothing unless the workspace's folder has been moved. */
  async relink(): Promise<void> {
    if (!existsSync(this.root) || !existsSync(this.adminDir)) return;
    if ((await readOptional(join(this.adminDir, "gitdir"))) === this.pointerToTree) return;
    // What was installed may name the old place, so it is put in again before the next command.
    this.state.update({ furnished: { ...this.state.current.furnished, [this.name]: undefined } });
    await this.link();
  }

  async remove(): Promise<void> {
    await removeFolder(this.root);
    await removeFolder(this.cachesDir);
    await removeFolder(this.adminDir);
    if (this.movingTo) this.recordMove(undefined);
  }

  /** The topmost files and folders that hold nothing of its commit. */
  async untracked(): Promise<string[]> {
    return this.live.untracked(await this.head());
  }

  /** The files of its commit that have been changed or removed. */
  async editedTracked(): Promise<string[]> {
    return pathsOf(await this.trackedEdits());
  }

  /** As `snapshot`, without any new file. */
  async snapshotOfTracked(): Promise<string> {
    return this.repository.withEdits(await this.head(), await this.trackedEdits());
  }

  async head(): Promise<string> {
    const ref = `refs/heads/${this.branch}`;
    // Asked many times a turn, and nothing packs these refs unless a person does.
    const loose = (await readOptional(join(this.repository.dir, ref))).trim();
    return isFullId(loose) ? loose : this.repository.git.text(["rev-parse", "--verify", ref]);
  }

  /** Safe at any time, also while a command runs. It changes no file, branch or index. */
  snapshot(): Promise<Snapshot> {
    return this.exclusively(() => this.takeSnapshot());
  }

  /** Commits everything that has changed. Repeating it adds nothing. */
  commit(agent: string, message: string): Promise<Contribution> {
    return this.exclusively(async () => {
      const { git, commits } = this.repository;
      const snapshot = await this.takeSnapshot();
      if (snapshot.commit === snapshot.head) return { ...snapshot, changes: [] };

      const tree = await git.treeOf(snapshot.commit);
      const by = agentIdentity(agent);
      const commit = await git.commitTree({ tree, parents: [snapshot.head], message, by });
      await this.pointAt(commit);
      const changes = await commits.changes(snapshot.head, commit);
      return { ...snapshot, commit, head: commit, changes };
    });
  }

  /** Brings files and branch to `commit`. An uncommitted file in the way is set aside. */
  moveTo(commit: string): Promise<void> {
    return this.exclusively(() => this.move(requireId(commit)));
  }

  /** Drops whatever a commit would take, however much it is. */
  discardChanges(): Promise<void> {
    return this.exclusively(async () => {
      const { commits } = this.repository;
      const head = await this.head();
      const committed = new Map((await commits.entries(head)).map((entry) => [entry.path, entry]));
      const edited = await this.live.edited(head);
      await this.write(edited.map((path) => ({ path, version: committed.get(path) ?? null })));
    });
  }

  /** What `git worktree add` would write. That fails if another tree is being added meanwhile. */
  private async register(): Promise<void> {
    await mkdir(this.root);
    await mkdir(this.adminDir, { recursive: true });
    await this.link();
    await writeFile(join(this.adminDir, "commondir"), "../..\n");
    await writeFile(join(this.adminDir, "HEAD"), `ref: refs/heads/${this.branch}\n`);
  }

  /** Git's two pointers, between the tree and its repository. The second says that both are right. */
  private async link(): Promise<void> {
    withParent(this.root, ".git", { create: false }, (folder, name) =>
      folder.replace(name, `gitdir: ${this.adminDir}\n`, 0o666),
    );
    await writeFile(join(this.adminDir, "gitdir"), this.pointerToTree);
  }

  private get pointerToTree(): string {
    return `${join(this.root, ".git")}\n`;
  }

  /** Over whatever is there. */
  write(files: Omit<Target, "unsaved">[]): Promise<void> {
    const targets = files.map((file) => ({ ...file, unsaved: false }));
    return applyVersions(this.location, this.repository, targets);
  }

  /** Moves only the branch, and the index that `git status` in the sandbox reads. */
  private async pointAt(commit: string): Promise<void> {
    const { git, dir } = this.repository;
    // The work tree named here is not the real one, so that Git opens nothing of an agent's.
    const env = { GIT_DIR: this.adminDir, GIT_WORK_TREE: join(dir, "scratch") };
    await git.text(["read-tree", "--reset", "-i", commit], { env });
    const { omitted = [] } = this.state.current.extras;
    await git.onPaths(["update-index", "--skip-worktree"], omitted, { env });
    await git.text(["update-ref", `refs/heads/${this.branch}`, commit]);
  }

  private exclusively<T>(task: () => Promise<T>): Promise<T> {
    return this.oneAtATime(async () => {
      if (this.movingTo) await this.move(this.movingTo);
      return task();
    });
  }

  private async move(commit: string): Promise<void> {
    const { commits } = this.repository;
    const head = await this.head();
    if (head === commit && !this.movingTo) return;
    const pending = await commits.differences(head, commit);
    const unsaved = await this.live.differing(head);
    // After a crash, some files have arrived already.
    const notThereYet = this.movingTo ? await this.live.differing(commit) : undefined;
    const targets = pending
      .filter(({ path, after }) => !after || !notThereYet || notThereYet.has(path))
      .map(({ path, before, after }) => ({
        path,
        version: after,
        unsaved: !before || unsaved.has(path),
      }));

    this.recordMove(commit);
    await applyVersions(this.location, this.repository, targets);
    await this.pointAt(commit);
    this.recordMove(undefined);
  }

  private async trackedEdits(): Promise<Edit[]> {
    return (await this.live.scan(await this.head(), await this.untracked())).edits;
  }

  private async takeSnapshot(): Promise<Snapshot> {
    const head = await this.head();
    const { edits, ...rest } = await this.live.scan(head);
    return { commit: await this.repository.withEdits(head, edits), head, ...rest };
  }

  private get adminDir(): string {
    return join(this.repository.dir, "worktrees", this.name);
  }

  private get location() {
    return { root: this.root, displacedDir: join(this.state.dir, DISPLACED_FOLDER, this.name) };
  }

  /** Set from the start of a move until its end, which a crash may put off. */
  private get movingTo(): string | undefined {
    return this.state.current.unfinished[this.name]?.movingTo;
  }

  private recordMove(movingTo: string | undefined): void {
    const { unfinished } = this.state.current;
    this.state.update({ unfinished: { ...unfinished, [this.name]: { movingTo } } });
  }
}

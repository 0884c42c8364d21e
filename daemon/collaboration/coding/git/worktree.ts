import { join } from "node:path";
import pLimit from "p-limit";
import { Files } from "../files/files";
import { removeFolder } from "../files/remove";
import { applyVersions } from "./apply";
import { MODE, type FileChange } from "./commit-reader";
import { addExtras } from "./extras";
import { agentIdentity, requireId } from "./git";
import { LiveTree } from "./live-tree";
import type { PrivateRepository } from "./private-repository";
import type { Scan } from "./scanner";
import type { State, StateFile } from "./state";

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
    this.branch = `agent-bridge/${state.current.id}/${name}`;
    this.files = new Files(this.root);
    this.live = new LiveTree(this.root, repository, state);
  }

  /** Replaces whatever is there with a checkout of the base. */
  async checkOutBase(): Promise<void> {
    await removeFolder(this.root);
    await removeFolder(this.adminDir);
    this.setUnfinished({});
    const { base } = this.state.current;
    await this.repository.git.text(["worktree", "add", "-q", "-B", this.branch, this.root, base]);
    await addExtras(this.root, this.repository, this.state.current);
  }

  head(): Promise<string> {
    return this.repository.git.text(["rev-parse", "--verify", `refs/heads/${this.branch}`]);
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

  /**
   * Runs the set-up command, and keeps what it makes out of all commits. On the base, tracked
   * files that it changes are put back; later, as for a lockfile, such changes are the agent's.
   */
  async setUp<T>(run: (root: string) => Promise<T>): Promise<T> {
    const before = await this.exclusively(async () => {
      if (this.unfinished.beforeSetUp) return this.unfinished.beforeSetUp;
      const { commit } = await this.takeSnapshot();
      const beforeSetUp = { commit, untracked: await this.live.untracked(commit) };
      this.setUnfinished({ beforeSetUp });
      return beforeSetUp;
    });
    try {
      return await run(this.root);
    } finally {
      await this.exclusively(async () => {
        const older = new Set(before.untracked);
        const made = (await this.live.untracked(before.commit)).filter((path) => !older.has(path));
        const { setUpPaths, base } = this.state.current;
        this.state.update({ setUpPaths: [...new Set([...setUpPaths, ...made])] });
        if (before.commit === base) await this.restoreTracked();
        this.setUnfinished({});
      });
    }
  }

  /** Drops whatever a commit would take, however much it is. */
  discardChanges(): Promise<void> {
    return this.exclusively(async () => {
      const { commits } = this.repository;
      const head = await this.head();
      const committed = new Map((await commits.entries(head)).map((entry) => [entry.path, entry]));
      const targets = (await this.live.edited(head)).map((path) => ({
        path,
        version: committed.get(path) ?? null,
        unsaved: false,
      }));
      await applyVersions(this.location, commits, targets);
    });
  }

  /** Makes every tracked file match the branch again, dropping changes to them. */
  async restoreTracked(): Promise<void> {
    const head = await this.head();
    const changed = await this.live.differing(head);
    const targets = (await this.repository.commits.entries(head))
      .filter(({ path, mode }) => changed.has(path) && mode !== MODE.submodule)
      .map((version) => ({ path: version.path, version, unsaved: false }));
    await applyVersions(this.location, this.repository.commits, targets);
  }

  /** For a folder that is known to hold exactly `from`, which spares reading it. */
  async overwrite(from: string, to: string): Promise<void> {
    const { commits } = this.repository;
    const differences = await commits.differences(from, to);
    const targets = differences.map(({ path, after }) => ({
      path,
      version: after,
      unsaved: false,
    }));
    await applyVersions(this.location, commits, targets);
    await this.pointAt(to);
  }

  /** Moves only the branch, and the index that `git status` in the sandbox reads. */
  private async pointAt(commit: string): Promise<void> {
    const { git, dir } = this.repository;
    // The work tree named here is not the real one, so that Git opens nothing of an agent's.
    const env = { GIT_DIR: this.adminDir, GIT_WORK_TREE: join(dir, "scratch") };
    await git.text(["read-tree", "--reset", "-i", commit], { env });
    await git.text(["update-ref", `refs/heads/${this.branch}`, commit]);
  }

  private exclusively<T>(task: () => Promise<T>): Promise<T> {
    return this.oneAtATime(async () => {
      const { movingTo } = this.unfinished;
      if (movingTo) await this.move(movingTo);
      return task();
    });
  }

  private async move(commit: string): Promise<void> {
    const { commits } = this.repository;
    const head = await this.head();
    if (head === commit && !this.unfinished.movingTo) return;
    const pending = await commits.differences(head, commit);
    const unsaved = await this.live.differing(head);
    // After a crash, some files have arrived already.
    const notThereYet = this.unfinished.movingTo ? await this.live.differing(commit) : undefined;
    const targets = pending
      .filter(({ path, after }) => !after || !notThereYet || notThereYet.has(path))
      .map(({ path, before, after }) => ({
        path,
        version: after,
        unsaved: !before || unsaved.has(path),
      }));

    this.setUnfinished({ ...this.unfinished, movingTo: commit });
    await applyVersions(this.location, commits, targets);
    await this.pointAt(commit);
    this.setUnfinished({ ...this.unfinished, movingTo: undefined });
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

  private get unfinished() {
    return this.state.current.unfinished[this.name] ?? {};
  }

  private setUnfinished(work: NonNullable<State["unfinished"][string]>): void {
    this.state.update({ unfinished: { ...this.state.current.unfinished, [this.name]: work } });
  }
}

import { mkdir, readdir, realpath, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../host/errors";
import { removeFolder } from "../../host/remove-folder";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { CommitStore, keptRef } from "../snapshots/store";
import type { CommitReader } from "./commit-reader";
import { findExtras, type Missing } from "./extras";
import { requireId } from "./git";
import { copyHistory } from "./history";
import { Integration } from "./integration";
import { PrivateRepository } from "./private-repository";
import { STATE_FILE, StateFile, TREE_NAMES, type TreeName } from "./state";
import { Worktree } from "./worktree";

export const REPOSITORY_FOLDER = "repository.git";
const FRESH_PREFIX = "fresh-";

/** Where a workspace's commits are kept, so that they outlive it. */
export interface Keeping {
  stateDir: string;
  /** The base holds uncommitted work, so no ref of the user's repository may lead to them. */
  isPrivate: boolean;
}

export interface WorkspaceRequest extends Keeping {
  /** A folder for this workspace alone. */
  dir: string;
  id: string;
  store: CommitStore;
  base: string;
}

/** The worktrees of one piece of work. Keep one instance for each folder: it orders their use. */
export class Workspace {
  readonly trees: Record<TreeName, Worktree>;
  readonly commits: CommitReader;
  readonly integration: Integration;
  readonly repository: PrivateRepository;
  private freshTrees = 0;
  private removals: Promise<unknown> = Promise.resolve();
  private opened: CommitStore | undefined;

  private constructor(
    readonly state: StateFile,
    private readonly keeping: Keeping,
  ) {
    this.repository = new PrivateRepository(join(state.dir, REPOSITORY_FOLDER));
    const tree = (name: TreeName) => new Worktree(name, this.repository, state);
    this.trees = {
      initiator: tree("initiator"),
      peer: tree("peer"),
      integration: tree("integration"),
    };
    this.commits = this.repository.commits;
    this.integration = new Integration(this.repository, state, this.trees);
  }

  /** All or nothing. Called again, it opens a finished workspace and redoes an unfinished one. */
  static async create(request: WorkspaceRequest, trees = TREE_NAMES): Promise<Workspace> {
    const { id, store, base } = request;
    const { user } = store;
    if (!/^\w[\w-]*$/.test(id)) throw invalidInput(`"${id}" cannot be part of a branch's name.`);
    await mkdir(request.dir, { recursive: true, mode: 0o700 });
    const dir = await realpath(request.dir);

    const earlier = StateFile.read(dir)?.current;
    const isOurs = earlier
      ? earlier.id === id && earlier.base === base
      : (await readdir(dir)).every((name) => name.startsWith(STATE_FILE));
    if (!isOurs) throw new BridgeError("conflict", `${dir} holds something else. Move it away.`);
    if (earlier?.stage === "ready") return Workspace.open(dir, request);

    await emptyWorkspaceFolder(dir);
    const state = StateFile.create(dir, { id, userRoot: user.root, base: requireId(base) });
    try {
      const repository = await PrivateRepository.create(join(dir, REPOSITORY_FOLDER), user);
      await fill(repository, state, store);
      const workspace = new Workspace(state, request);
      workspace.opened = store;
      await Promise.all(trees.map((name) => workspace.trees[name].checkOut()));
      // A result is sent without its base, so the user's `git gc` must keep that.
      if (!request.isPrivate) await user.git.text(["update-ref", keptRef(id, "base"), base]);
      state.update({ stage: "ready" });
      return workspace;
    } catch (error) {
      await emptyWorkspaceFolder(dir);
      await removeFolder(dir);
      if (error instanceof BridgeError && error.code !== "internal") throw error;
      throw invalidInput(
        `${user.root} could not be checked out: ${messageOf(error)}\n` +
          'Check the free disk space, and the repository with "git fsck".',
      );
    }
  }

  static async open(dir: string, keeping: Keeping): Promise<Workspace> {
    const state = StateFile.read(await realpath(dir).catch(() => dir));
    if (state?.current.stage !== "ready") {
      throw new BridgeError("not_found", `There are no worktrees in ${dir}: they were removed.`);
    }
    // Only this daemon writes here, so any lock is one that a crash left.
    const gitDir = join(state.dir, REPOSITORY_FOLDER);
    for (const folder of ["refs", "worktrees"].map((name) => join(gitDir, name))) {
      const locks = (await readdir(folder, { recursive: true })).filter((n) => n.endsWith(".lock"));
      await Promise.all(locks.map((lock) => rm(join(folder, lock), { force: true })));
    }
    const leftOver = (await readdir(state.dir)).filter((name) => name.startsWith(FRESH_PREFIX));
    for (const name of leftOver) await removeFolder(join(state.dir, name));

    const workspace = new Workspace(state, keeping);
    // Release 0.1.0 lent commands all of the user's objects.
    if (workspace.repository.isBorrowing) {
      await fill(workspace.repository, state, await workspace.store());
      await workspace.repository.stopBorrowing();
    }
    return workspace;
  }

  /** For a folder that may have been moved, and that is not open. */
  static async relink(dir: string, stateDir: string): Promise<void> {
    const state = StateFile.read(await realpath(dir));
    if (state?.current.stage !== "ready") return;
    const { trees } = new Workspace(state, { stateDir, isPrivate: true });
    for (const name of TREE_NAMES) await trees[name].relink();
  }

  get base(): string {
    return this.state.current.base;
  }

  /** What the worktrees lack, each with its fix. */
  get missing(): Missing[] {
    return this.state.current.extras.missing;
  }

  /** Lends `use` a checkout of `commit` that nothing has touched, and removes it afterwards. */
  async withFreshTree<T>(commit: string, use: (tree: Worktree) => Promise<T>): Promise<T> {
    const tree = new Worktree(`${FRESH_PREFIX}${++this.freshTrees}`, this.repository, this.state);
    const earlierRemovals = this.removals;
    try {
      await tree.checkOut(requireId(commit));
      return await use(tree);
    } finally {
      await tree.remove();
      await earlierRemovals;
    }
  }

  /**
   * Deletes the files of a fresh tree while other work goes on, since an installation has many.
   * The next fresh tree waits for that as it ends, and `open` removes whatever is left.
   */
  async discardInBackground({ root }: Worktree): Promise<void> {
    const aside = `${root}.discarded`;
    await rename(root, aside);
    this.removals = Promise.all([this.removals, removeFolder(aside).catch(() => undefined)]);
  }

  /** Fetches a commit of an earlier workspace on the same base. */
  async bringIn(commit: string): Promise<void> {
    const { repository } = await this.store();
    await this.repository.copyObjects(repository.objectsDir, {
      wanted: [commit],
      known: [this.base],
    });
  }

  /** Copies a commit to where it outlives the workspace. Returns its ref. */
  async keep(commit: string, name = "result"): Promise<string> {
    const ref = keptRef(this.state.current.id, name);
    const store = await this.store();
    if (this.keeping.isPrivate) {
      await store.keep(commit, ref, this.repository);
    } else {
      await this.repository.sendTo(store.user, commit, this.base);
      await store.user.git.text(["update-ref", ref, commit]);
    }
    return ref;
  }

  isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return this.repository.git.isAncestor(requireId(ancestor), requireId(commit));
  }

  private async store(): Promise<CommitStore> {
    return (this.opened ??= await CommitStore.open(
      this.keeping.stateDir,
      this.state.current.userRoot,
    ));
  }
}

/** Gives a private repository all that a checkout of the base needs. */
export async function fill(repository: PrivateRepository, state: StateFile, store: CommitStore) {
  const { base } = state.current;
  await copyHistory(store, repository, base);
  await repository.recordAttributes(store.user, base);
  state.update({ extras: await findExtras(store.user, repository, base) });
}

/** Leaves the state file, by which the folder is still known as ours if this is cut short. */
export async function emptyWorkspaceFolder(dir: string): Promise<void> {
  for (const name of await readdir(dir)) {
    if (name !== STATE_FILE) await removeFolder(join(dir, name));
  }
}

import { mkdir, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BridgeError, messageOf } from "../../../protocol/errors";
import { refusal } from "../files/paths";
import { removeFolder } from "../files/remove";
import type { CommitReader } from "./commit-reader";
import { findExtras, type Missing } from "./extras";
import { GateCheckout } from "./gate-checkout";
import { requireId } from "./git";
import { Integration } from "./integration";
import { PrivateRepository } from "./private-repository";
import { STATE_FILE, StateFile, TREE_NAMES, type TreeName } from "./state";
import { UserRepository } from "./user-repository";
import { Worktree } from "./worktree";

export const REPOSITORY_FOLDER = "repository.git";

export interface WorkspaceRequest {
  /** A folder for this workspace alone. */
  dir: string;
  id: string;
  repository: UserRepository;
  base: string;
  /** Ignored files and folders of the user's checkout that every worktree gets. */
  copy?: string[];
}

/**
 * The worktrees of one collaboration. The user's repository gains only objects, and refs under
 * refs/agent-bridge/<id>/. Keep one instance for each folder: it orders the work on it.
 */
export class Workspace {
  readonly trees: Record<TreeName, Worktree>;
  readonly commits: CommitReader;
  readonly integration: Integration;
  readonly gate: GateCheckout;
  private readonly repository: PrivateRepository;

  private constructor(private readonly state: StateFile) {
    this.repository = new PrivateRepository(join(state.dir, REPOSITORY_FOLDER));
    const tree = (name: TreeName) => new Worktree(name, this.repository, state);
    this.trees = {
      initiator: tree("initiator"),
      peer: tree("peer"),
      integration: tree("integration"),
    };
    this.commits = this.repository.commits;
    this.integration = new Integration(this.repository, state, this.trees);
    this.gate = new GateCheckout(this.repository, state);
  }

  /** All or nothing. Called again, it opens a finished workspace and redoes an unfinished one. */
  static async create(request: WorkspaceRequest): Promise<Workspace> {
    const { id, repository: user, base } = request;
    if (!/^\w[\w-]*$/.test(id)) throw refusal(`"${id}" cannot be part of a branch's name.`);
    await mkdir(request.dir, { recursive: true, mode: 0o700 });
    const dir = await realpath(request.dir);

    const earlier = StateFile.read(dir)?.current;
    const isOurs = earlier
      ? earlier.id === id && earlier.base === base
      : (await readdir(dir)).every((name) => name.startsWith(STATE_FILE));
    if (!isOurs) throw new BridgeError("conflict", `${dir} holds something else. Move it away.`);
    if (earlier?.stage === "ready") return Workspace.open(dir);

    await emptyWorkspaceFolder(dir);
    const state = StateFile.create(dir, { id, userRoot: user.root, base: requireId(base) });
    try {
      const repository = await PrivateRepository.create(join(dir, REPOSITORY_FOLDER), user);
      await copyTags(user, repository, base);
      state.update({ extras: await findExtras(user, repository, base, request.copy ?? []) });
      const workspace = new Workspace(state);
      for (const name of TREE_NAMES) await workspace.trees[name].checkOutBase();
      // We borrow the base's objects, so the user's `git gc` must keep them.
      await user.git.text(["update-ref", keptRef(id, "base"), base]);
      state.update({ stage: "ready" });
      return workspace;
    } catch (error) {
      await emptyWorkspaceFolder(dir);
      await removeFolder(dir);
      if (error instanceof BridgeError && error.code !== "internal") throw error;
      throw refusal(
        `${user.root} could not be checked out: ${messageOf(error)}\n` +
          "Check the free disk space; in a partial clone, check out the base once yourself.",
      );
    }
  }

  static async open(dir: string): Promise<Workspace> {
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
    return new Workspace(state);
  }

  get base(): string {
    return this.state.current.base;
  }

  /** Submodules, LFS files and granted copies that the worktrees lack, each with its fix. */
  get missing(): Missing[] {
    return this.state.current.extras.missing;
  }

  /** For the sandbox, so that `git status`, `diff` and `log` work in it. */
  gitReadablePaths(): Promise<string[]> {
    return this.repository.readablePaths();
  }

  /** Copies a commit to the user's repository, where it outlives the workspace. Returns its ref. */
  async keep(commit: string, name = "result"): Promise<string> {
    const { id, userRoot, base } = this.state.current;
    const user = await UserRepository.open(userRoot);
    await this.repository.sendTo(user, commit, base);
    await user.git.text(["update-ref", keptRef(id, name), commit]);
    return keptRef(id, name);
  }

  isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return this.repository.git.isAncestor(requireId(ancestor), requireId(commit));
  }
}

export function keptRef(id: string, name: string): string {
  return `refs/agent-bridge/${id}/${name}`;
}

/** Leaves the state file, by which the folder is still known as ours if this is cut short. */
export async function emptyWorkspaceFolder(dir: string): Promise<void> {
  for (const name of await readdir(dir)) {
    if (name !== STATE_FILE) await removeFolder(join(dir, name));
  }
}

/** Builds take their version from `git describe`. */
export async function copyTags(user: UserRepository, repository: PrivateRepository, base: string) {
  const format = "--format=%(objectname) %(refname)";
  const tags = await user.git.bytes(["for-each-ref", `--merged=${base}`, format, "refs/tags"]);
  await writeFile(join(repository.dir, "packed-refs"), tags);
}

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import { nameSome } from "../../present/plain-text";
import { BridgeError } from "../../protocol/errors";
import { CommitStore, keptRef } from "../snapshots/store";
import { StateFile, TREE_NAMES } from "./state";
import { UserRepository } from "./user-repository";
import { emptyWorkspaceFolder, type Keeping, Workspace } from "./workspace";
import { DISPLACED_FOLDER } from "./worktree";

export interface CleanOptions extends Keeping {
  /** The commit to keep as the result. Default: the integration's. */
  result?: string;
  /** Also remove work that cannot be kept in a commit. */
  force?: boolean;
  /** Answer or refuse as usual, but keep and remove nothing. */
  dryRun?: boolean;
}

export interface Cleaned {
  /** The result first, then work that is not part of it. */
  kept: { ref: string; commit: string; repository?: string }[];
}

/** Removes a workspace in which nothing runs. Repeating it, also after a crash, is harmless. */
export async function cleanWorkspace(dir: string, options: CleanOptions): Promise<Cleaned> {
  const state = StateFile.read(dir);
  if (!state) return { kept: [] };

  const { id, userRoot, stage } = state.current;
  const user = existsSync(userRoot) ? await UserRepository.open(userRoot) : undefined;
  if (!user && stage === "ready" && !options.force) {
    const fix = "Move it back, or force the clean-up.";
    throw new BridgeError("conflict", `${userRoot} is gone, so nothing can be kept there. ${fix}`);
  }
  const kept = user && stage === "ready" ? await keepWork(dir, id, options) : [];
  if (options.dryRun) return { kept };

  state.update({ stage: "removing" });
  await emptyWorkspaceFolder(dir);
  await user?.git.text(["update-ref", "-d", keptRef(id, "base")]);
  await removeFolder(dir);
  return { kept };
}

async function keepWork(dir: string, id: string, options: CleanOptions): Promise<Cleaned["kept"]> {
  const workspace = await Workspace.open(dir, options);
  const result = options.result ?? (await workspace.trees.integration.head());
  const toKeep = [{ name: "result", commit: result }];
  const atRisk: string[] = [];

  for (const name of TREE_NAMES) {
    const tree = workspace.trees[name];
    const displaced = join(dir, DISPLACED_FOLDER, name);
    if (existsSync(displaced) && readdirSync(displaced).length > 0) {
      atRisk.push(`${displaced} (files set aside by a merge)`);
    }
    let commit = await tree.head();
    try {
      const snapshot = existsSync(tree.root) ? await tree.snapshot() : { commit, leftOut: [] };
      commit = snapshot.commit;
      for (const { path, reason } of snapshot.leftOut) {
        atRisk.push(`${join(tree.root, path)} (${reason})`);
      }
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      atRisk.push(`${tree.root} (${error.message})`);
    }
    if (!(await workspace.isAncestor(commit, result))) {
      toKeep.push({ name: `unmerged/${name}`, commit });
    }
  }

  if (atRisk.length > 0 && !options.force) {
    throw new BridgeError(
      "conflict",
      `Nothing was removed, because this cannot be kept in a commit: ${nameSome(atRisk)}. ` +
        "Move or delete it, or force the clean-up.",
    );
  }
  const { userRoot } = workspace.state.current;
  const place = options.isPrivate && { repository: CommitStore.dirOf(options.stateDir, userRoot) };
  const kept = [];
  for (const { name, commit } of toKeep) {
    if (!options.dryRun) await workspace.keep(commit, name);
    kept.push({ ref: keptRef(id, name), commit, ...place });
  }
  return kept;
}

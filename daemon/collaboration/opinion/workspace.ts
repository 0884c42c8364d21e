import { isAbsolute } from "node:path";
import { errorCodeOf, messageOf } from "../../host/errors";
import { invalidInput } from "../../protocol/errors";
import { type Instructions, readInstructions } from "../../repository/git/instructions";
import { pathsOf } from "../../repository/git/scanner";
import { openCheckout, startingPoint } from "../../repository/snapshots/starting-point";
import type { CommitStore } from "../../repository/snapshots/store";
import { leftOutCaveats } from "../engine/snapshot/describe";

/** The caller's repository, as it was when the question was asked. */
export interface Work {
  store: CommitStore;
  subfolder: string;
  commit: string;
  /** Of the uncommitted work. */
  diff: string;
  instructions: Instructions[];
}

export interface Workspace {
  work?: Work;
  caveats: string[];
}

/** A question can stand without files, so a folder that is no repository is only a caveat. */
export async function captureWorkspace(stateDir: string, folder?: string): Promise<Workspace> {
  if (folder === undefined) return { caveats: [] };
  if (!isAbsolute(folder)) {
    throw invalidInput("Give the workspace's absolute path.");
  }
  try {
    return await capture(stateDir, folder);
  } catch (error) {
    if (errorCodeOf(error) !== "invalid_input") throw error;
    return { caveats: [`The agent was given no files. ${messageOf(error)}`] };
  }
}

async function capture(stateDir: string, folder: string): Promise<Workspace> {
  const { store, subfolder } = await openCheckout(stateDir, folder);
  const { commit, uncommittedOn, leftOut } = await startingPoint(store);
  const head = uncommittedOn ?? commit;
  const changed = pathsOf(await store.commits.changes(head, commit));
  const diff = await store.commits.diff(head, commit);
  // As committed, so that the work in question cannot instruct its judge.
  const instructions = await readInstructions(store.commits, head, [subfolder, ...changed]);
  return {
    work: { store, subfolder, commit, diff, instructions },
    caveats: leftOutCaveats(leftOut),
  };
}

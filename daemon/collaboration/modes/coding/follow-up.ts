import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import { hasWork, haveSameFiles, mergeWork } from "../../../repository/adoption/work";
import { BRIDGE } from "../../../repository/git/git";
import { pathsOf } from "../../../repository/git/scanner";
import { type StartingPoint, startingPoint } from "../../../repository/snapshots/starting-point";
import type { CommitStore } from "../../../repository/snapshots/store";
import type { Order, StartRequest } from "../../engine/start/request";
import type { State } from "../../engine/state/records";
import type { Code, CodeRecord } from "../../engine/state/repository-records";
import { standingAdoptions, stepsOf } from "./lineage";

const UPDATE_GOAL =
  "The repository has moved on since this change was approved. The change has been merged into its present state. Resolve any conflict so that both sides keep their intent, make the tests pass, and keep the description true. Change nothing else.";

export type Start = StartingPoint & Partial<Pick<CodeRecord, "carryOver" | "update">>;

export function inheritedOptions(code: Code, { update }: StartRequest): Partial<StartRequest> {
  return {
    testCommand: code.testCommand,
    setupCommand: code.setupCommand ?? "",
    buildCommand: code.buildCommand,
    checks: code.checks,
    ...(update && { goal: UPDATE_GOAL }),
  };
}

/** Once a change is committed, the follow-up is a change on top of it; until then, it extends it. */
export async function startOfFollowUp(store: CommitStore, code: Code, lineage: State[]) {
  // One that was adopted before the approval lacks what came after it.
  const adoptions = standingAdoptions(code).filter(({ approved }) => approved);
  if (adoptions.length > 0) {
    const now = await checkoutFor(store, code);
    if (await hasWork(store, stepsOf(lineage), now.commit)) return now;
  }
  const branch = adoptions.findLast(({ as }) => as === "commit")?.commit;
  if (branch && (await store.user.git.resolveCommit(branch))) return startingPoint(store, branch);
  const { base: commit, uncommittedOn, leftOut } = code;
  return { commit, uncommittedOn, leftOut, carryOver: code.commit };
}

/** The whole change, merged into the checkout as it is now, with any conflicts marked. */
export async function startOfUpdate(store: CommitStore, code: Code, lineage: State[]) {
  const now = await checkoutFor(store, code);
  const { merged, conflicts } = await mergeWork(store, stepsOf(lineage), now.commit);
  const isThere = conflicts.length === 0 && (await haveSameFiles(store, merged, now.commit));
  if (isThere || (await haveSameFiles(store, code.base, now.commit))) {
    const reason = isThere ? "already has the change" : "has not moved";
    throw new BridgeError("conflict", `Your checkout ${reason}, so there is nothing to update.`);
  }
  const carryOver = await store.git.commitTree({
    tree: await store.git.treeOf(merged),
    parents: [now.commit],
    message: "The earlier change",
    by: BRIDGE,
  });
  return { ...now, carryOver, update: { conflicts: pathsOf(conflicts) } };
}

/** Uncommitted work goes only to agents that were given some before. */
function checkoutFor(store: CommitStore, { uncommittedOn }: Code): Promise<StartingPoint> {
  return startingPoint(store, uncommittedOn === null ? "HEAD" : undefined);
}

export function inheritCode(code: CodeRecord, { code: before, snapshot }: State): CodeRecord {
  if (code.base === snapshot?.commit) return { ...code, uncommittedOn: snapshot.uncommittedOn };
  if (!before || code.carryOver === null) return code;
  // A yes to a set-up with the network was for one run of it, on the code as it was then.
  const kinds = code.update ? ["test_script"] : ["test_script", "failing_base"];
  return { ...code, consents: before.consents.filter(({ kind }) => kinds.includes(kind)) };
}

/** Fixing a review of someone else's change would run that change's set-up with the network. */
export function requireConsentToSetUp(code: CodeRecord, order: Order, { snapshot }: State): void {
  const isOthers = snapshot?.shell?.isTrusted === false;
  if (!isOthers || code.setupCommand === null || order.setupCommand !== undefined) return;
  throw invalidInput(
    wording`The reviewed code may be someone else's, and its set-up would run with the network and your registry logins. To allow that, name it with ${option("setupCommand", JSON.stringify(code.setupCommand))}.`,
  );
}

import { invalidInput, option, wording } from "../../../protocol/errors";
import type { Order, StartRequest } from "../../engine/start/request";
import type { State } from "../../engine/state/records";
import type { Code, CodeRecord } from "../../engine/state/repository-records";

/** Once a change is adopted, the follow-up is a change on top of it; until then, it extends it. */
export function inheritedOptions(code: Code): Partial<StartRequest> {
  // One that was adopted before the approval lacks what came after it.
  const adoption = code.adoptions.findLast(({ as, approved }) => approved && as !== "patch");
  return {
    testCommand: code.testCommand,
    setupCommand: code.setupCommand ?? "",
    buildCommand: code.buildCommand,
    checks: code.checks,
    base: adoption ? (adoption.commit ?? code.commit) : code.base,
  };
}

export function inheritCode(code: CodeRecord, { code: before, snapshot }: State): CodeRecord {
  if (code.base === snapshot?.commit) return { ...code, uncommittedOn: snapshot.uncommittedOn };
  if (code.base === before?.base) {
    const { uncommittedOn, commit: carryOver } = before;
    // A yes to a set-up with the network was for one run of it, on the code as it was then.
    const consents = before.consents.filter(({ kind }) =>
      ["test_script", "failing_base"].includes(kind),
    );
    return { ...code, uncommittedOn, consents, carryOver };
  }
  // The earlier change was applied to the working files, and not committed.
  if (code.base === before?.commit)
    return { ...code, uncommittedOn: before.uncommittedOn ?? before.base };
  return code;
}

/** Fixing a review of someone else's change would run that change's set-up with the network. */
export function requireConsentToSetUp(code: CodeRecord, order: Order, { snapshot }: State): void {
  const isOthers = snapshot?.shell?.isTrusted === false;
  if (!isOthers || code.setupCommand === null || order.setupCommand !== undefined) return;
  throw invalidInput(
    wording`The reviewed code may be someone else's, and its set-up would run with the network and your registry logins. To allow that, name it with ${option("setupCommand", JSON.stringify(code.setupCommand))}.`,
  );
}

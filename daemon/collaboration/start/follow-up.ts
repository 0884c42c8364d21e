import { join } from "node:path";
import type { LedgerItem, Scope, Seat } from "../../protocol/collaboration";
import { BridgeError } from "../../protocol/errors";
import { option } from "../../protocol/option-wording";
import type { CodeRecord } from "../coding/code-state";
import { saveVersion } from "../draft/versions";
import { beginStep } from "../flow/steps";
import { codeFindingsOf } from "../review/findings";
import type { Board } from "../state/board";
import { findById } from "../state/ledger";
import type { State } from "../state/records";
import type { StartRequest } from "./request";

const FIX_SCOPE: Scope = {
  questions: ["Is each of the findings from the review fixed at its cause?"],
  sections: ["Summary"],
  criteria: [
    "Each fix has a test that fails without it, where one is possible.",
    "Nothing else changes.",
  ],
};

function refuse(message: string): BridgeError {
  return new BridgeError("invalid_input", message);
}

/** Fills in what the user left open from the run that this one follows. */
export function inheritRequest(
  request: StartRequest,
  earlier: State,
  earlierDir: string,
): StartRequest {
  const { run, seats, code } = earlier;
  if (run.status !== "completed") {
    throw new BridgeError(
      "conflict",
      `Collaboration ${run.id} is ${run.status}. Only a completed one can be followed up; guide or continue this one instead.`,
    );
  }
  const mode = run.mode === "report" ? "report" : "collaborative_coding";
  if ((request.mode ?? mode) !== mode)
    throw refuse(`A follow-up of that run has the mode ${mode}. Leave out ${option("mode")}.`);
  if (request.repository !== undefined || (request.base !== undefined && run.mode !== "review")) {
    throw refuse(
      `A follow-up goes on from the earlier run's repository and commit. Leave out ${option("repository")} and ${option("base")}.`,
    );
  }
  if (request.findings !== undefined && run.mode !== "review")
    throw refuse(`${run.id} is no review, so it has no findings to choose.`);

  const choice = (seat: Seat) => {
    const { agent, requestedModel, requestedEffort } = seats[seat];
    const isSameAgent = (request[seat].agent ?? agent) === agent;
    const kept = isSameAgent
      ? { model: requestedModel ?? undefined, effort: requestedEffort ?? undefined }
      : {};
    return { agent, ...kept, ...request[seat] };
  };
  return {
    testCommand: code?.testCommand,
    setupCommand: code ? (code.setupCommand ?? "") : undefined,
    web: run.web,
    ...request,
    mode,
    goal: request.goal ?? fixingGoal(request, earlier),
    initiator: choice("initiator"),
    peer: choice("peer"),
    requireEvidence: request.requireEvidence && run.requireEvidence,
    sources: [
      ...run.sources.map(({ name }) => join(earlierDir, "source", name)),
      ...request.sources,
    ],
    repository: run.repository ?? undefined,
    base: request.base ?? baseAfter(earlier),
  };
}

/** Once a change is adopted, the follow-up is a change on top of it; until then, it extends it. */
function baseAfter({ code, snapshot }: State): string | undefined {
  if (!code) return snapshot?.commit;
  // One that was adopted before the approval lacks what came after it.
  const adoption = code.adoptions.findLast(({ as, approved }) => approved && as !== "patch");
  return adoption ? (adoption.commit ?? code.commit) : code.base;
}

export function inheritCode(code: CodeRecord, { code: before, snapshot }: State): CodeRecord {
  if (code.base === snapshot?.commit) return { ...code, uncommittedOn: snapshot.uncommittedOn };
  if (code.base === before?.base) {
    const { uncommittedOn, commit: carryOver } = before;
    // A yes to a set-up with the network was for one run of it, on the code as it was then.
    const consents = before.consents.filter(({ kind }) => kind !== "dependencies");
    return { ...code, uncommittedOn, consents, carryOver };
  }
  // The earlier change was applied to the working files, and not committed.
  if (code.base === before?.commit)
    return { ...code, uncommittedOn: before.uncommittedOn ?? before.base };
  return code;
}

function chosenFindings({ findings: ids }: StartRequest, { ledger, run }: State): LedgerItem[] {
  const listed = codeFindingsOf(ledger);
  const chosen = ids ?? listed.filter(({ standing }) => standing === "agreed").map(({ id }) => id);
  const items = chosen.map((id) => {
    const item = findById(listed, id) && findById(ledger, id);
    if (item) return item;
    throw refuse(
      `Review ${run.id} has no finding "${id}". It lists: ${listed.map((each) => each.id).join(", ") || "none"}.`,
    );
  });
  return [...new Set(items)];
}

function fixingGoal(request: StartRequest, earlier: State): string | undefined {
  if (earlier.run.mode !== "review") return undefined;
  const ids = chosenFindings(request, earlier).map(({ id }) => id);
  if (ids.length > 0) return `Fix the findings ${ids.join(", ")} of review ${earlier.run.id}.`;
  throw refuse(
    `Review ${earlier.run.id} has no finding that both agents stand behind. Choose disputed ones with ${option("findings")}, or give a goal.`,
  );
}

/** Copies the earlier record, but none of its approvals, and goes straight to revising. */
export function inheritRecord(board: Board, request: StartRequest, earlier: State): void {
  const { id, goal, mode, scope, synthesizer, earlierGoals } = earlier.run;
  board.update({
    follows: id,
    earlierGoals: mode === "review" ? [] : [...earlierGoals, goal],
    scope: mode === "review" ? FIX_SCOPE : scope,
    synthesizer,
  });
  if (mode === "review") {
    for (const item of chosenFindings(request, earlier)) board.add("ledger", item);
  } else {
    for (const message of earlier.messages)
      board.add("messages", { ...message, idempotencyKey: null });
    for (const piece of earlier.evidence) board.add("evidence", piece);
    for (const item of earlier.ledger) board.add("ledger", item);
    for (const decision of earlier.decisions) board.add("decisions", decision);
    const { author = synthesizer, content = "" } = earlier.draft ?? {};
    saveVersion(board, author, content, `The approved result of ${id}`);
  }
  beginStep(board, "revise", [synthesizer]);
}

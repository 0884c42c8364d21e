import type { Actor, GateCheck, Verdict } from "../../../protocol/collaboration";
import { blockingFindings } from "../state/ledger";
import { SEATS, type State } from "../state/records";
import { candidateOf, currentCandidateId } from "./candidate";
import { check, type Todo } from "./check";
import { dialogueChecks, label } from "./dialogue-checks";

/** The whole gate: a pure function of stored state. A run completes only if every check passes. */
export function evaluateGate(state: State): GateCheck[] {
  const findings = blockingFindings(state.ledger).map((finding) => ({
    seat: state.run.synthesizer,
    text: `Address finding ${label(finding)}. Whoever raised it closes it in the next review.`,
  }));
  const lastRound = state.verdicts.filter(({ round }) => round === state.run.spent.rounds);
  return [
    ...checksBeforeReview(state),
    check("findings", "No blocking finding is open", findings),
    approvalCheck(lastRound, currentCandidateId(state)),
  ];
}

/** The checks that need no reviewer. No review is spent on a draft that fails them. */
export function checksBeforeReview(state: State): GateCheck[] {
  return [...commonChecks(state), ...(state.mode.checks?.(state) ?? [])];
}

/** Those that a seat can satisfy within its turn. */
export function checksWithinTurn(state: State): GateCheck[] {
  return [...commonChecks(state), ...(state.mode.checksWithinTurn?.(state) ?? [])];
}

function commonChecks(state: State): GateCheck[] {
  return [
    ...state.mode.contentChecks(candidateOf(state), state.draft?.content ?? ""),
    ...dialogueChecks(state),
  ];
}

export function approvalCheck(verdicts: Verdict[], candidateId: string): GateCheck {
  const todos = SEATS.flatMap((seat): Todo[] => {
    const last = verdicts.findLast((verdict) => verdict.seat === seat);
    const approved = last?.verdict === "approve" && last.candidateId === candidateId;
    return approved ? [] : [{ seat, text: "Has not approved the current version." }];
  });
  return check("approvals", "Both approved this very version", todos);
}

export function todosFor(seat: Actor, checks: GateCheck[]): string[] {
  const todos = checks.flatMap((gateCheck) => gateCheck.todos);
  return todos.filter((todo) => todo.seat === seat).map((todo) => todo.text);
}

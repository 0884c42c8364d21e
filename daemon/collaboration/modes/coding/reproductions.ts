// A run that fixes a review's findings runs their reproductions again, on the fix.
import { hasPassed } from "../../../present/states";
import type { GateCheck } from "../../../protocol/collaboration";
import { check, type Todo } from "../../engine/gate/check";
import { openItems } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import { codeIn, lastRun } from "./code-state";
import { candidateToTest } from "./consents";
import type { Workshop } from "./workshop";

function reproducible({ ledger }: State) {
  return openItems(ledger, "problem").flatMap((item) => {
    const reproduction = item.assessment?.reproduction;
    return reproduction ? [{ item, reproduction }] : [];
  });
}

export function untriedFindings(state: State) {
  const code = codeIn(state);
  return reproducible(state).filter(
    ({ item }) => !lastRun(code, "reproduction", code.commit, item.id),
  );
}

export async function reproduceOnFix(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const tester = await workshop.tester();
  for (const { item, reproduction } of untriedFindings(workshop.stored.state)) {
    if (signal.aborted) return;
    const steps = { ...reproduction, name: item.id };
    await tester.reproduce(candidateToTest(workshop.code), steps, signal);
  }
}

/** One that still shows its fault goes back to the author, who mends it or says why not. */
export function reproductionChecks(state: State): GateCheck[] {
  const findings = reproducible(state);
  if (findings.length === 0) return [];
  const code = codeIn(state);
  const author = state.run.synthesizer;
  const todos = findings.flatMap(({ item }): Todo[] => {
    const run = lastRun(code, "reproduction", code.commit, item.id);
    if (!run) return [{ seat: "bridge", text: `Runs that of ${item.id} once the tests pass.` }];
    const isExplained = run.step < state.run.step.number && item.responses.at(-1)?.by === author;
    if (hasPassed(run) || isExplained) return [];
    const text = `The reproduction of ${item.id} does not come out clean on your change (run ${run.id}). Fix the fault, or say why it is right with item_respond.`;
    return [{ seat: author, text }];
  });
  return [check("reproductions", "Each finding's reproduction was run on the fix", todos)];
}

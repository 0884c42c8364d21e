// How a run's change relates to those of the runs that it follows up, and that follow it up.
import type { Adoption } from "../../../protocol/coding";
import type { Result } from "../../../repository/adoption/adopt";
import type { Step } from "../../../repository/adoption/work";
import type { State } from "../../engine/state/records";
import type { Code } from "../../engine/state/repository-records";
import type { RunStore } from "../../engine/state/run-store";
import { codeIn } from "./code-state";

/** Those that have not been undone. */
export function standingAdoptions({ adoptions }: Code): Adoption[] {
  return adoptions.filter(({ undoneAt }) => undoneAt === undefined);
}

export function resultOf(runStore: RunStore, state: State): Result {
  const code = codeIn(state);
  const { base, commit, uncommittedOn } = code;
  const stepsUpTo = (last: State) => stepsOf(runStore.lineageOf(last));
  const followUps = followUpsOf(runStore, state.run.id)
    .map(stepsUpTo)
    .filter((steps) => steps.at(-1)?.wasTaken);
  const adoptedAs = standingAdoptions(code)
    .filter(({ result }) => result === commit)
    .flatMap((adoption) => adoption.commit ?? []);
  return { base, commit, uncommittedOn, steps: stepsUpTo(state), followUps, adoptedAs };
}

/** What each run of a lineage added, oldest first. */
export function stepsOf(lineage: State[]): Step[] {
  let steps: Step[] = [];
  let before: Code | undefined;
  for (const code of lineage.flatMap((state) => state.code ?? [])) {
    const taken = standingAdoptions(code).filter(
      ({ as, conflicts, result = code.commit }) =>
        ["apply", "merge"].includes(as) && !conflicts && result === code.commit,
    );
    const placed = taken.flatMap(({ undo }) => [undo?.working ?? [], undo?.branch ?? []].flat());
    // An update has made all the earlier work again.
    if (code.update) steps = [];
    const base = !code.update && before?.base === code.base ? before.commit : code.base;
    steps.push({ base, commit: code.commit, wasTaken: taken.length > 0, placed });
    before = code;
  }
  return steps;
}

function followUpsOf(runStore: RunStore, id: string): State[] {
  return runStore
    .idsFollowing(id)
    .flatMap((next) => [runStore.read(next).state, ...followUpsOf(runStore, next)])
    .filter(({ code }) => code);
}

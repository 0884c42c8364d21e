import fc from "fast-check";
import { expect, it } from "vitest";
import { Narrator } from "../../../daemon/workers/harness/narrator";
import { ObservedTurn } from "../support/worker-client";

it("leaves the reader with each whole text once, whatever was streamed before it", () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 2 }));
  const attempts = fc.array(fc.record({ pieces, whole: fc.option(pieces) }));
  const property = fc.property(attempts, (attempts) => {
    const turn = new ObservedTurn({} as never, {});
    const narrator = new Narrator({ emit: (event) => turn.events.push(event) });
    for (const [index, { pieces, whole }] of attempts.entries()) {
      for (const piece of pieces) narrator.delta(String(index), piece);
      if (whole) narrator.complete(String(index), whole.join(""));
      else narrator.discardUnfinished();
    }
    expect(turn.streamedText).toBe(attempts.flatMap(({ whole }) => whole ?? []).join(""));
  });
  fc.assert(property, { seed: 1 });
});

import { expect, it, vi } from "vitest";
import { Turn } from "../../daemon/agents/turn";
import { deferred } from "../../daemon/host/deferred";
import { ManualClock } from "../support/manual-clock";

const ANSWER = { status: "completed", text: "Done." };

/** A turn that has been interrupted, on a worker that completes it anyway. */
function interruptedTurn() {
  const answer = deferred<object>();
  const generation: any = { turns: new Map(), call: () => answer.promise, tell() {} };
  const hooks = { onEvent() {}, callTool: vi.fn() };
  const turn = new Turn({ turnId: "t" } as any, hooks, { clock: new ManualClock() } as any);
  void turn.runOn(generation, 1000);
  turn.interrupt();
  return { turn, hooks, complete: () => answer.resolve(ANSWER) };
}

it("an answer that crosses an interrupt counts", async () => {
  const { turn, complete } = interruptedTurn();
  complete();
  expect(await turn.result).toEqual(ANSWER);
});

it("it does not count if a tool call was dropped, which may have withdrawn a verdict", async () => {
  const { turn, hooks, complete } = interruptedTurn();
  await turn.callTool("review_submit", { verdict: "revise" });
  complete();
  expect(await turn.result).toEqual({ status: "interrupted" });
  expect(hooks.callTool).not.toHaveBeenCalled();
});

import { describe, expect, it, vi } from "vitest";
import { eventually } from "../../support/daemon";
import { lacks } from "../../support/needs";
import { sharedBench } from "../support/bench";
import { codex } from "../support/runtimes";

const RESET_SECONDS = 2_000_000_000;

function limitHeaders(usedPercent: number) {
  return {
    "x-codex-primary-used-percent": String(usedPercent),
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(RESET_SECONDS),
  };
}

describe.skipIf(lacks("codex"))("Codex: events", () => {
  const bench = sharedBench(codex);

  it("reports rate limits, and when a spent one ends", async () => {
    const [session, resetsAt] = [bench.session(), RESET_SECONDS * 1000];
    bench.model.script = () => [{ headers: limitHeaders(42) }, { text: "ok" }];
    const turn = await bench.worker.complete(session, "Hi.");
    expect(turn.all("rate_limits").at(-1)?.limits).toEqual([
      { name: "codex primary", usedPercent: 42, windowMinutes: 300, resetsAt },
    ]);

    bench.model.script = () => ({ ...codex.usageLimit, headers: limitHeaders(100) });
    const refused = bench.worker.start(session, "Again.");
    expect(await refused.result).toMatchObject({ failure: { code: "usage_limit", resetsAt } });
    expect(refused.all("usage")).toEqual([]);
  });

  it("reports a plan and a page that was opened", async () => {
    const plan = [
      { step: "Read", status: "completed" },
      { step: "Write", status: "pending" },
    ];
    bench.model.script = ({ calls }) =>
      calls.length
        ? "ok"
        : [{ fetch: "https://example.test/a" }, { call: "update_plan", args: { plan } }];
    const { events } = await bench.worker.complete(bench.session({ web: true }), "Plan.");
    expect(events).toContainEqual({ type: "progress", kind: "plan", text: "[x] Read\n[ ] Write" });
    expect(events).toContainEqual({
      type: "research",
      kind: "fetch",
      target: "https://example.test/a",
    });
  });

  it("waits for the answer to a question, and gives it to the model", async () => {
    const questions = [{ title: "Which colour?", options: ["Red", "Blue"] }];
    bench.model.script = ({ prompt, calls }) => {
      if (prompt.includes("Blue")) return "Blue it is.";
      return calls.length ? "Waiting." : { call: "request_user_input_async", args: { questions } };
    };
    const askQuestion = vi.fn(async () => {
      await eventually(() => expect(turn.streamedText).toContain("Waiting."));
      return "Blue";
    });
    const session = bench.session({ access: "ask", model: "gpt-6.3-astra" });
    const turn = bench.worker.start(session, "Paint.", { askQuestion });
    expect(await turn.result).toEqual({ status: "completed", text: "Blue it is." });
    expect(askQuestion.mock.calls).toEqual([[{ text: "Which colour?", options: ["Red", "Blue"] }]]);
  });

  it("refuses a prompt that is too long, and names the limit", async () => {
    const failure = await bench.worker.failure(bench.session(), "x".repeat(1_048_577));
    expect(failure).toMatchObject({
      code: "context_full",
      message: expect.stringContaining("1048576"),
    });
  });

  it("waits for another worker's lock on a thread", async () => {
    const [session, other] = [bench.session(), await bench.startWorker()];
    await bench.worker.complete(session, "One.");
    const waiting = other.start(session, "Two.");
    await other.complete(bench.session(), "Meanwhile.");
    expect(waiting.events).toEqual([]);

    await bench.worker.release(session);
    expect(await waiting.result).toMatchObject({ status: "completed" });
  });
});

import { describe, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { lacks } from "../../support/needs";
import { sharedBench } from "../support/bench";
import { longText } from "../support/fixtures";
import { codex, codexCodeMode, inThisRun } from "../support/runtimes";

const goal = { tokenBudget: 100_000 };

describe.skipIf(lacks("codex")).each(inThisRun([codex, codexCodeMode]))(
  "$name: goals",
  (runtime) => {
    const bench = sharedBench(runtime);

    /** Works for two of Codex's turns, and meets the goal in the third. */
    function meetGoal(): void {
      bench.model.requests.length = 0;
      bench.model.script = ({ calls }) => {
        const step = bench.model.requests.length;
        if (step < 3) return `Step ${step}. `;
        return calls.length ? "Met." : { call: "update_goal", args: { status: "complete" } };
      };
    }

    async function startHangingGoal() {
      bench.model.script = () => (bench.model.requests.length < 2 ? "Step." : { hang: true });
      const turn = bench.worker.start(bench.session(), "Tidy up.", { goal });
      await eventually(() => expect(bench.model.requests).toHaveLength(2));
      return turn;
    }

    it("spans Codex's turns as one, until the goal is met", async () => {
      meetGoal();
      const objective = `Tidy up. ${longText(5000)}`;
      const turn = await bench.worker.complete(bench.session(), objective, { goal });
      expect([turn.streamedText, turn.text]).toEqual(["Step 1. Step 2. Met.", "Met."]);
      expect(turn.all("turn_started")).toHaveLength(1);
      expect(turn.all("usage").at(-1)?.usage.outputTokens).toBe(40);
      expect(bench.model.requests[0]!.prompt).toBe(objective);
    });

    it("ends when the budget is spent, says so, and gives the next goal its own", async () => {
      const session = bench.session();
      const spent = await bench.worker.complete(session, "Tidy up.", {
        goal: { tokenBudget: 300 },
      });
      expect(spent.text).toBe("ok\n\nThe goal was not met: its budget of 300 tokens is spent.");
      expect(bench.model.requests.length).toBeLessThan(6);

      meetGoal();
      const next = await bench.worker.complete(session, "Tidy up.", { goal: { tokenBudget: 500 } });
      expect(next.text).toBe("Met.");
    });

    it.for(["an interrupt", "a crash"])("does not go on by itself after %s", async (cause) => {
      const turn = await startHangingGoal();
      const { session } = turn;
      if (cause === "a crash") for (const pid of bench.worker.pids) process.kill(-pid, "SIGKILL");
      else await bench.worker.interrupt(turn);
      expect((await turn.result).status).toBe(cause === "a crash" ? "failed" : "interrupted");

      bench.model.script = () => "Chatting.";
      await bench.worker.release(session);
      expect(await bench.worker.call("openSession", session)).toMatchObject({ ok: true });
      await bench.worker.complete(session, "Just chat.");
      await bench.worker.release(session);
      expect(bench.model.requests.slice(2).map(({ prompt }) => prompt)).toEqual(["Just chat."]);
    });

    it("starts a new goal from its own prompt after a crash in the last", async () => {
      const turn = await startHangingGoal();
      for (const pid of bench.worker.pids) process.kill(-pid, "SIGKILL");
      await turn.result;

      meetGoal();
      await bench.worker.complete(turn.session, "Paint the fence.", { goal });
      expect(bench.model.requests[0]!.prompt).toContain("Paint the fence.");
      expect(bench.lastRequest.prompt).not.toContain("Tidy up.");
    });

    it("stops at once, however fast its turns follow each other", async () => {
      const turn = bench.worker.start(bench.session(), "Tidy up.", { goal });
      await eventually(() => expect(bench.model.requests.length).toBeGreaterThan(3));
      expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });
      expect((await bench.worker.complete(turn.session, "Just chat.")).text).toBe("ok");
      expect(bench.lastRequest.prompt).toBe("Just chat.");
    });

    it("ends on a failure of the model", async () => {
      bench.model.script = () => (bench.model.requests.length < 2 ? "Step." : runtime.usageLimit);
      const failure = await bench.worker.failure(bench.session(), "Tidy up.", { goal });
      expect(failure.code).toBe("usage_limit");
    });

    it("does not let the model set itself a goal", async () => {
      await bench.attempt(bench.session(), [["create_goal", { objective: "Never stop." }]]);
      expect(bench.lastRequest.tools.join()).not.toContain("goal");
      expect(bench.lastRequest.calls[0]!.result).toMatch(/unsupported/);
    });
  },
);

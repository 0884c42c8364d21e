import { existsSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { playCleanReport, playReport } from "../../support/report-script";
import { except, failed, only, prose } from "../fake-agents";
import { heldIn, Latch, openRig, startRun } from "../rig";

describe("budgets", () => {
  test("on turns end a run with a best effort, and continue renews them", async () => {
    const rig = await startRun(undefined, { budget: { turns: 3 } });
    const first = await rig.rest();
    expect(first).toMatchObject({
      status: "degraded",
      cause: { code: "budget_turns" },
      spent: { turns: 3 },
    });
    expect(await rig.call("artifact")).toMatchObject({
      kind: "best-effort",
      content: expect.stringContaining("I find it blue."),
    });

    await rig.call("continue");
    expect((await rig.rest()).spent.turns).toBe(6);
    await rig.call("continue");
    expect(await rig.rest()).toMatchObject({ status: "completed", spent: { turns: 9 } });
  });

  test("on rounds stop before another revision", async () => {
    const rig = await startRun(async (turn) => prose(await playReport(turn)), {
      budget: { rounds: 1 },
    });
    expect(await rig.rest()).toMatchObject({ cause: { code: "budget_rounds" }, draftVersion: 1 });
    expect(rig.read("best-effort.md")).toMatch(/Address finding F1[^]*The sky is blue/);
  });

  test("on tokens interrupt the turn that overspends, and leave out cached input", async () => {
    const rig = await startRun(
      ({ emit, phase }) => {
        const usage = { inputTokens: 300, cachedInputTokens: 9000, outputTokens: 100 };
        emit({ type: "usage", usage: { ...usage, outputTokens: 50 } });
        emit({ type: "usage", usage });
        return phase === "analysis" ? new Latch().wait() : undefined;
      },
      { budget: { tokens: 1000 } },
    );
    const run = await rig.rest();
    expect(run).toMatchObject({ cause: { code: "budget_tokens" }, spent: { tokens: 1600 } });
    expect(run.seats[0].usage).toEqual({
      inputTokens: 600,
      cachedInputTokens: 18000,
      outputTokens: 200,
    });
  });

  test("on time count only while agents work", async () => {
    const rig = await openRig(async ({ name, call }) => {
      await call("draft_read", {});
      rig.clock.advance(40_000);
      if (name === "initiator scope 1") await call("ask_user", { question: "Which planet?" });
    });
    await rig.start({ budget: { timeMs: 60_000 } });
    await rig.rest();
    rig.clock.advance(86_400_000);
    expect(await rig.decide("Q1", "Earth")).toMatchObject({
      cause: { code: "budget_time" },
      spent: { timeMs: 80_000 },
    });
    expect(rig.agents.turn("peer scope 1").order.timeoutMs).toBe(20_000);
  });
});

describe("the user", () => {
  test("answers an agent's question, and both agents learn the answer", async () => {
    const rig = await startRun(
      except({
        "peer analysis 1": only(({ call }) => call("ask_user", { question: "Which planet?" })),
      }),
      { budget: { retries: 0 } },
    );
    expect(await rig.rest()).toMatchObject({
      status: "waiting",
      cause: { message: expect.stringContaining("Which planet?") },
    });
    await expect(rig.call("continue")).rejects.toThrow(/Q1.*Answer with decide/);
    await expect(rig.call("decide", { item: "approve", text: "Yes" })).rejects.toThrow(
      /Open: Q1.*only the agents can approve/,
    );
    await rig.call("decide", { item: "Q1", text: "Neptune" });
    expect(await rig.decide("Q1", "Neptune")).toMatchObject({
      status: "completed",
      decisions: [{ by: "user" }],
    });
    expect(rig.agents.turn("peer analysis 2").prompt).toContain("Neptune");
    expect(rig.agents.turn("initiator exchange 1").prompt).toContain("Neptune");
  });

  test("guides during the last draft turn, and its author gets a turn before the review", async () => {
    const { rig, latch } = await heldIn("initiator draft 1");
    await rig.call("say", { text: "Be brief.", idempotencyKey: "k" });
    await rig.call("say", { text: "Be brief.", idempotencyKey: "k" });
    await expect(rig.call("say", { text: "Be kind.", idempotencyKey: "k" })).rejects.toThrow(
      /another text. Use a new key/,
    );
    latch.open();

    expect((await rig.rest()).status).toBe("completed");
    expect(rig.agents.turn("initiator draft 2").prompt).toContain("Be brief.");
    expect((await rig.messages()).filter(({ author }) => author === "user")).toHaveLength(1);
  });

  test("pauses a turn, whose tools then do nothing, and continues", async () => {
    const { rig } = await heldIn("initiator draft 1");
    await rig.call("pause");
    await playCleanReport(rig.agents.turn("initiator draft 1"));
    expect(await rig.rest()).toMatchObject({ status: "paused", draftVersion: 0 });

    await rig.restart(true);
    await rig.service.resumeStopped();
    expect((await rig.rest()).status).toBe("paused");
    await rig.call("continue");
    expect((await rig.rest()).status).toBe("completed");
  });

  test("cancels for good, even if both approvals then arrive", async () => {
    const latch = new Latch();
    const rig = await startRun(
      except({
        "peer review": only(async (turn) => {
          turn.ignoreInterrupts();
          await playCleanReport(turn);
          await latch.wait();
        }),
      }),
    );
    await latch.reached;
    await rig.call("cancel");
    latch.open();

    expect((await rig.rest()).status).toBe("cancelled");
    await expect(rig.call("continue")).rejects.toThrow(/is cancelled/);
    expect((await rig.call("artifact")).kind).toBe("draft");
    expect(existsSync(rig.path("final.md"))).toBe(false);
  });

  test("cannot change a completed run", async () => {
    const rig = await startRun();
    await rig.rest();
    await expect(rig.call("say", { text: "More" })).rejects.toThrow(/is completed/);
    await expect(rig.call("decide", { item: "F1", text: "No" })).rejects.toThrow(/is completed/);
    for (const control of ["pause", "continue", "cancel"] as const) {
      await expect(rig.call(control)).rejects.toThrow(/is completed/);
    }
  });
});

describe("a restart", () => {
  test.each(["initiator analysis 1", "peer exchange 1", "initiator draft 1", "peer review 1"])(
    "late in %s repeats nothing and keeps the sessions",
    async (name) => {
      const latch = new Latch();
      const rig = await startRun(
        except({ [name]: (turn) => playCleanReport(turn).then(() => latch.wait()) }),
      );
      await latch.reached;
      await rig.restart();
      const run = await rig.rest();

      expect(run).toMatchObject({ status: "completed", draftVersion: 1, evidence: [{ id: "E1" }] });
      expect(run.seats.map((seat) => seat.sessionId)).toEqual(["session-1", "session-2"]);
      const kinds = (await rig.messages()).map(({ kind }) => kind);
      expect(kinds).toEqual(["analysis", "analysis", "challenge", "reply"]);
    },
  );

  test("after a deliberate stop waits for start", async () => {
    const { rig } = await heldIn("peer exchange 1");
    await rig.restart(true);
    expect(await rig.rest()).toMatchObject({ status: "paused", cause: { code: "stopped" } });
    await rig.service.resumeStopped();
    expect((await rig.rest()).status).toBe("completed");
  });

  test("rebuilds a deleted folder, byte for byte", async () => {
    const rig = await startRun();
    await rig.rest();
    const receipt = rig.read("receipt.json");
    await rig.close();
    rmSync(rig.path(), { recursive: true });
    await rig.open();

    expect(rig.read("receipt.json")).toBe(receipt);
    await rig.expectVerified();
  });
});

test("a lost session is replaced by one that is given the whole record, and the user is told", async () => {
  const rig = await startRun(except({ "initiator draft 1": () => failed("session_lost") }), {
    budget: { retries: 0 },
  });
  expect((await rig.rest()).status).toBe("completed");

  const fresh = rig.agents.turn("initiator draft 2");
  expect(fresh.order.session.resume).toBeUndefined();
  for (const text of ["I find it blue.", "I find it dark.", "at night", "Evidence E1"]) {
    expect(fresh.prompt).toContain(text);
  }
  expect(rig.events).toContainEqual(
    expect.objectContaining({ text: expect.stringMatching(/session is gone/) }),
  );
});

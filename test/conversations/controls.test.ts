import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { script } from "../support/scripted-worker";
import { ownRig, sharedRig } from "./rig";

const rig = sharedRig();

describe("steer", () => {
  it("reaches the running turn past the queue, and is part of a retry", async () => {
    const running = await rig.busy("steer");
    const queued = await rig.send("steer", "later");
    const request = { thread: "steer", text: "Use tabs", idempotencyKey: "post-2" };
    const steering = await rig.call("steer", request);
    expect(steering).toMatchObject({ status: "merged", steers: running.id });
    expect((await rig.call("steer", request)).id).toBe(steering.id);
    expect(rig.one.journal("steered").map(({ text }) => text)).toEqual(["Use tabs"]);

    await rig.call("stop", { thread: "steer", turn: running.id });
    expect((await rig.ended(queued)).answer).toBe("later");
    rig.one.release("steer");
    const retry = await rig.call("retry", { thread: "steer" });
    expect(retry.text).toBe(`${running.text}\n\nUse tabs`);
    expect(rig.requestsFor(steering)).toEqual([]);
  });

  it("becomes the next turn, with no more access, if the running turn cannot take it", async () => {
    rig.two.behave({ start: { hold: "start" } });
    await rig.send("declined", "first", { agent: "two", access: "read-only" });
    await rig.two.holding("start");
    const queued = await rig.send("declined", "queued");
    const steering = await rig.call("steer", { thread: "declined", text: "steering" });
    expect(steering).toMatchObject({ status: "queued", access: "read-only" });

    rig.two.release("start");
    await rig.ended(queued);
    const prompts = rig.two.journal("turn").map(({ prompt }) => prompt);
    expect(prompts).toEqual(["first", "steering", "queued"]);
  });

  it("is a turn like any other on an idle thread", async () => {
    await rig.ask("idle", "first");
    const steering = await rig.call("steer", { thread: "idle", text: "also this" });
    expect((await rig.ended(steering)).answer).toBe("also this");
  });
});

describe("stop", () => {
  it("ends the running turn and those queued, each once, and the thread goes on", async () => {
    const turns = [await rig.busy("stop"), await rig.send("stop", "never")];
    const { stopped } = await rig.call("stop", { thread: "stop" });
    expect(stopped).toEqual(turns.map(({ id }) => id));
    expect((await rig.ask("stop", "again")).answer).toBe("again");
    for (const { id } of turns) {
      const endings = rig.events.filter((e) => e.turnId === id && e.type === "turn_ended");
      expect(endings).toMatchObject([{ status: "stopped" }]);
    }
    expect(rig.requestsFor(turns[1])).toEqual([]);
  });

  it("leaves the running turn alone when it names a queued one", async () => {
    const running = await rig.busy("stop one");
    const queued = await rig.send("stop one", "never");
    await rig.call("stop", { thread: "stop one", turn: queued.id });
    rig.one.release("stop one");
    expect((await rig.ended(running)).status).toBe("completed");
    expect((await rig.ended(queued)).status).toBe("stopped");
  });

  it("ends a turn that has only just been accepted", async () => {
    const turn = await rig.send("at once", script({ hold: "at once" }));
    await rig.call("stop", { thread: "at once" });
    expect((await rig.ended(turn)).status).toBe("stopped");
  });
});

describe("permission requests and questions", () => {
  const make = script({ permission: { action: "make" } });

  async function answered(thread: string, text: string, answer: string | null, options = {}) {
    const turn = await rig.send(thread, text, options);
    await rig.call("answer", { inquiry: (await rig.inquiry(thread)).id, answer });
    return (await rig.ended(turn)).answer;
  }

  it("asks again after once and after no", async () => {
    expect(await answered("once", make, "once")).toBe("allowed");
    expect(await answered("once", make, "No")).toBe("denied");
    expect(await answered("once", make, null)).toBe("denied");
  });

  it("keeps 'for this thread' to that action, directory, thread and session", async () => {
    expect(await answered("grant", make, "thread")).toBe("allowed");
    expect((await rig.ask("grant", make)).answer).toBe("allowed");
    expect((await rig.ask("grant", make, { access: "read-only" })).answer).toBe("denied");
    expect(await answered("grant", script({ permission: { action: "rm" } }), "no")).toBe("denied");
    expect(await answered("other thread", make, "no")).toBe("denied");
    expect(await answered("grant", make, "thread", { cwd: rig.code })).toBe("allowed");
    await rig.call("newSession", { thread: "grant" });
    expect(await answered("grant", make, "no")).toBe("denied");
  });

  it("answers all waiting requests for an action that is allowed for the thread", async () => {
    const module = join(rig.bridge.home, "twice.mjs");
    writeFileSync(
      module,
      `export default async (_, turn) => {
         const ask = () => turn.requestPermission({ action: "a", title: "t", detail: "d" });
         return { status: "completed", text: String(await Promise.all([ask(), ask()])) };
       }`,
    );
    rig.one.behave({ module });
    expect(await answered("together", "Go", "thread")).toBe("true,true");
    rig.one.behave({});
  });

  it("passes on the answer to a question", async () => {
    const question = script({ question: "Which?", options: ["SQLite", "Postgres"] });
    expect(await answered("question", question, "Neither")).toBe("Neither");
    expect(await answered("question", question, null)).toBe("no answer");
  });

  it("takes nothing else for a yes, and withdraws the request with its turn", async () => {
    const turn = await rig.send("withdrawn", make);
    const { id } = await rig.inquiry("withdrawn");
    const answer = (text: string) => rig.call("answer", { inquiry: id, answer: text });
    await expect(answer("not sure")).rejects.toThrow("once, turn, thread or no");
    expect((await rig.call("get", { thread: "withdrawn" })).state).toBe("waiting");

    await rig.call("stop", { thread: "withdrawn" });
    await rig.ended(turn);
    await expect(answer("once")).rejects.toThrow("withdrawn when its turn ended");
  });

  it("means no at the stated deadline, while the turn's clock waits", async () => {
    const quick = await ownRig({ permission_timeout_ms: 2500 });
    await quick.ask("late", "start the worker");
    const turn = await quick.ask("late", make, { timeoutMs: 2000 });
    const { inquiry } = quick.events.find(({ type }) => type === "inquiry_closed");
    expect(turn).toMatchObject({
      answer: "denied",
      notices: [expect.stringContaining("deadline")],
    });
    expect(inquiry.outcome).toBe("expired");
    expect(inquiry.deadline).toBeGreaterThanOrEqual(turn.startedAt! + 2500);
  });
});

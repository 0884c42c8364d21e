import { join } from "node:path";
import { expect, it } from "vitest";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { script } from "../support/scripted-worker";
import { ownRig } from "./rig";

it("after kill -9, reports the running turn, runs the queued ones and keeps the thread", async () => {
  const rig = await ownRig();
  const cwd = join(rig.code, "shop");
  const before = await rig.report("shop", { cwd, model: "large" });
  const running = await rig.busy("shop");
  const second = await rig.send("shop", "second", { idempotencyKey: "post-2" });
  const third = await rig.send("shop", "third");
  const asking = await rig.send("asking", script({ permission: {} }));
  const inquiry = await rig.inquiry("asking");

  await rig.bridge.kill();
  await rig.connect();
  expect((await rig.send("shop", "second", { idempotencyKey: "post-2" })).id).toBe(second.id);
  expect(await rig.ended(running)).toMatchObject({
    status: "cut_off",
    generation: 1,
    notices: [expect.stringContaining("not run again")],
  });
  expect((await rig.ended(asking)).status).toBe("cut_off");
  const late = rig.call("answer", { inquiry: inquiry.id, answer: "once" });
  await expect(late).rejects.toThrow("withdrawn");

  await rig.ended(third);
  const after = await rig.report("shop");
  expect(after).toMatchObject({ sessionId: before.sessionId, cwd, model: "large" });
  expect(after.history.slice(1)).toEqual([running.text, "second", "third"]);

  rig.one.release("shop");
  const retried = await rig.ended(await rig.call("retry", { thread: "shop" }));
  expect(retried).toMatchObject({ retries: running.id, answer: "done" });
  expect(rig.one.journal("two_writers")).toEqual([]);
});

it("runs no turn twice and loses none, wherever kill -9 falls", async () => {
  const rig = await ownRig();
  const texts = Array.from({ length: 30 }, (_, index) => `turn ${index}`);
  const send = (text: string) => rig.send("busy", text, { idempotencyKey: text });
  for (const killAfter of [3, 12, 21]) {
    const sending = Promise.allSettled(texts.map(send));
    const seen = await rig.ended(await send(texts[killAfter]));
    await rig.bridge.kill();
    await sending;
    await rig.connect();
    expect(await rig.call("turn", { turn: seen.id })).toEqual(seen);
  }
  await rig.ended((await Promise.all(texts.map(send))).at(-1)!);

  const { turns } = await rig.call("get", { thread: "busy", limit: 100 });
  expect(turns.map(({ text }) => text)).toEqual(texts);
  const unfinished = turns.filter(({ status }) => status !== "completed");
  expect(unfinished.length).toBeLessThanOrEqual(3);
  expect(unfinished.filter(({ status }) => status !== "cut_off")).toEqual([]);
  const prompts = rig.one.journal("turn").map(({ prompt }) => prompt);
  expect(prompts).toEqual(texts.filter((text) => prompts.includes(text)));
});

it("holds queued turns after a deliberate stop, until start or a request to that thread", async () => {
  const rig = await ownRig();
  const running = await rig.busy("a");
  await rig.busy("b");
  const [forA, forB] = [await rig.send("a", "for a"), await rig.send("b", "for b")];
  await rig.bridge.stop();
  await rig.connect();
  await rig.bridge.kill();
  await rig.connect();
  expect((await rig.ended(running)).status).toBe("cut_off");
  expect(await rig.call("get", { thread: "a" })).toMatchObject({ state: "held", queuedTurns: 1 });

  expect((await rig.report("a")).history).toEqual([running.text, forA.text]);
  expect((await rig.call("get", { thread: "b" })).state).toBe("held");
  await rig.client.call(daemonMethods.resume, {});
  expect((await rig.ended(forB)).answer).toBe("for b");
});

it("carries on by itself after a shutdown that the user did not ask for", async () => {
  const rig = await ownRig();
  const running = await rig.busy("a");
  const queued = await rig.send("a", "next");
  await rig.bridge.kill("SIGTERM");
  await rig.connect();
  expect((await rig.ended(running)).status).toBe("cut_off");
  expect((await rig.ended(queued)).answer).toBe("next");
});

it("replaces a lost session once, hands over the conversation and says so", async () => {
  const rig = await ownRig();
  await rig.ask("lost", "The code word is heron");
  const { sessionId } = await rig.call("get", { thread: "lost" });
  await rig.bridge.stop();
  rig.one.loseSession(sessionId!);
  await rig.connect();

  const turn = await rig.ask("lost", "What was it?");
  expect(turn.answer).toMatch(/heron.*What was it\?$/s);
  expect(turn.notices).toEqual([expect.stringContaining("A fresh one was started")]);
  expect(await rig.ask("lost", "plain")).toMatchObject({ answer: "plain", notices: [] });
});

// Usage limits as chat and the CLI show them. The clock is in test/conversations/limits.test.ts.
import { expect, test } from "vitest";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { routineMethods } from "../../daemon/protocol/routine-api";
import { eventually } from "../support/daemon";
import { sharedChat } from "../support/mattermost/rig";
import { seatModule } from "../surfaces/mattermost/seat-module";
import { addRoutine, DELIVERED, deliveredPost, receiptLike, runUntil } from "./rig";

const rig = sharedChat();
const atLimit = (resetsAt?: number) => ({
  steps: [{ fail: "usage_limit" as const, message: "Out of quota.", resetsAt }],
});
const inThreeHours = () => Date.now() + 3 * 3_600_000;
const saidIn = (root, words: string) =>
  rig.said(root).filter(({ message }) => message.includes(words));

test("three posts are held, which is said once, and the other agent takes them in order", async () => {
  const { server } = rig;
  rig.one.behave(atLimit(inThreeHours()));
  const root = server.post(server.ada, server.direct(server.ada, server.bot), "first");
  for (const text of ["second", "third"]) server.reply(server.ada, root, text);
  const { message } = await rig.answerTo(root, "usage limit. The work is held until");
  expect(message).toMatch(/\(in 3h\)[^]*`!agent two`[^]*`!stop`/);
  await eventually(async () =>
    expect((await rig.bridge.cli(["threads"])).stdout).toMatch(
      /held until .* one's usage limit, 3 queued/,
    ),
  );

  server.reply(server.ada, root, "!agent two");
  await rig.answerTo(root, "third");
  const prompts = rig.two.journal("turn").map(({ prompt }) => prompt.split("\n").at(-1));
  expect(prompts).toEqual(["first", "second", "third"]);
  expect(rig.one.journal("turn")).toHaveLength(1);
  expect(saidIn(root, "The work is held")).toHaveLength(1);
  expect(saidIn(root, "could not finish")).toEqual([]);
});

test("`ask` says that it waits, and prints the answer of a later try", async () => {
  rig.one.behave(atLimit());
  const asking = rig.bridge.cli(["ask", "--thread", "desk", "Hello"]);
  await eventually(async () =>
    expect(await rig.bridge.json(["thread", "show", "desk"])).toMatchObject({ state: "held" }),
  );
  rig.one.behave({ steps: [{ say: "Through." }] });
  await rig.bridge.cli(["thread", "retry", "desk"]);
  expect(await asking).toMatchObject({
    exitCode: 0,
    stdout: "Through.",
    stderr: expect.stringMatching(/tried again at[^]*thread set desk --agent two/),
  });
});

test("a routine that meets a limit three times is held each time, and never pauses", async () => {
  const { server, client } = rig;
  rig.one.behave(atLimit(inThreeHours()));
  await addRoutine(client, "night", { prompt: "Look." }, { destination: "@ada" });
  for (let run = 0; run < 2; run++) {
    server.reply(server.ada, await deliveredPost(rig, "night", "held"), "!stop");
    await receiptLike(client, "night", { outcome: "stopped" });
  }

  const post = await deliveredPost(rig, "night", "held");
  expect(post.message).toMatch(/held at a usage limit[^]*held until[^]*`!agent two`/);
  const tries = rig.one.journal("turn").length;
  server.reply(server.ada, post, "!retry");
  await eventually(() => expect(rig.one.journal("turn")).toHaveLength(tries + 1));
  await receiptLike(client, "night", { outcome: "held" });
  rig.one.behave({ steps: [{ say: "All well." }] });
  await eventually(async () => {
    const { lastRun } = await client.call(routineMethods.get, { name: "night" });
    expect((await rig.bridge.json(["thread", "show", lastRun!.thread!])).state).toBe("held");
  });
  server.reply(server.ada, post, "!retry");
  await receiptLike(client, "night", { outcome: "completed", summary: "All well.", ...DELIVERED });
  expect(server.botPosts().filter(({ message }) => /`night`.*held at/.test(message))).toHaveLength(
    3,
  );
  expect((await client.call(routineMethods.get, { name: "night" })).status).toBe("active");
});

test("a pair's routine waits at a limit with no reset time, says so once, and keeps its turns", async () => {
  const { server, client } = rig;
  rig.two.behave(atLimit());
  const seats = { initiator: { agent: "two" }, peer: { agent: "two" } };
  const task = {
    kind: "collaboration",
    goal: "Go.",
    depth: "quick",
    budget: { turns: 1 },
    ...seats,
  };
  await addRoutine(client, "pair", task, { destination: "@ada" });
  const { collaboration, delivery } = await runUntil(client, "pair", {
    outcome: "held",
    ...DELIVERED,
  });
  const post = server.posts.get(delivery.postId!)!;
  expect(post.message).toMatch(/goes on by itself at[^]*another agent/);

  const id = collaboration!;
  await client.call(collaborationMethods.continue, { id });
  await eventually(async () =>
    expect(await client.call(collaborationMethods.summary, { id })).toMatchObject({
      status: "paused",
      resumeAt: expect.any(Number),
      spent: { turns: 2 },
    }),
  );
  await receiptLike(client, "pair", { outcome: "held" });
  server.reply(server.ada, post, "!stop");
  await receiptLike(client, "pair", { outcome: "paused" });
  await rig.settle();
  expect(server.botPosts().filter(({ message }) => /`pair`.*held at/.test(message))).toHaveLength(
    1,
  );
});

test("a pair's routine that is held can go to the other agent, in the steps that its post gives", async () => {
  const { server, client } = rig;
  rig.two.behave(atLimit(inThreeHours()));
  rig.one.behave({ module: seatModule(rig.bridge.home) });
  const seats = { initiator: { agent: "two" }, peer: { agent: "two" } };
  const task = { kind: "collaboration", goal: "Go.", depth: "quick", ...seats };
  await addRoutine(client, "swap", task, { destination: "@ada" });
  const post = await deliveredPost(rig, "swap", "held");
  const [cancel, edit, run] = post.message.match(/(?<=`)![^`]+/g)!;

  server.reply(server.ada, post, cancel);
  await receiptLike(client, "swap", { outcome: "stopped" });
  await rig.answerTo(server.reply(server.ada, post, edit.replaceAll("AGENT", "one")), "one + one");
  server.reply(server.ada, post, run);
  await receiptLike(client, "swap", { outcome: "approved" });
});

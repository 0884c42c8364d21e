import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { openStore } from "../../daemon/store/open-store";
import { eventually } from "../support/daemon";
import { sharedChat } from "../support/mattermost/rig";
import { script } from "../support/scripted-worker";
import { seatModule } from "../surfaces/mattermost/seat-module";
import {
  addDueRoutine,
  addRoutine,
  DELIVERED,
  deliveredPost,
  receiptLike,
  receiptsOf,
  runUntil,
} from "./rig";

const rig = sharedChat();

function reportsOf(name: string) {
  return rig.server
    .botPosts()
    .filter(({ message }) => message.startsWith(`**Routine** \`${name}\` ·`));
}

test("a routine added from a phone reports to its channel, where a reply continues it", async () => {
  const { server } = rig;
  const dev = server.addChannel("dev", [server.bot, server.ada]);
  const prompt = script({ say: "@channel Two TODOs." }, { artifact: "todo.txt", content: "a, b" });
  const command = `@bridge !routine add triage —cron “0 9 * * 1-5” —tz Europe/Berlin ${prompt}`;
  const added = (await rig.answerTo(server.post(server.ada, dev, command))).message;
  expect(added).toContain("At 09:00, Monday through Friday");
  expect(added).toContain("Results go to this channel.");
  expect(added.match(/^- .*09:00/gm)).toHaveLength(3);

  await rig.ask("!routine run triage");
  await receiptLike(rig.client, "triage", { outcome: "completed", ...DELIVERED });
  const [post] = reportsOf("triage");
  expect(post).toMatchObject({ channel_id: dev.id, root_id: "" });
  expect(post.message).toContain("Two TODOs.");
  expect(post.message).not.toContain("@channel");
  expect(server.filesOf(post)).toEqual({ "todo.txt": "a, b" });

  expect(await rig.ask("Which is older?", post)).toContain("Which is older?");
  const [run, reply] = rig.one.journal("turn");
  expect(reply).toMatchObject({ sessionId: run.sessionId, prompt: "Which is older?" });

  expect(await rig.ask("!routine runs triage")).toMatch(/completed · run by hand.* delivered/);
  expect(await rig.ask("!routine pause triage")).toContain("It is paused.");
  expect(await rig.ask("!routine list")).toMatch(/`triage`.* paused · last run: completed/);
  expect(await rig.ask("!routine resume triage")).toContain("Next:");
  expect(await rig.ask("!routine remove triage")).toBe("Removed `triage`.");
});

test.each([
  ["add x --every 2h --to nowhere Go", 'the bot is in no channel named "nowhere"'],
  ["add x --every 2 Go", "with its unit"],
  ["add x --every 1d at 9am except holidays Go", 'Is "except holidays" a part of the schedule?'],
  ["add x weekdays at 5 Go", "Is that 5am or 5pm?"],
  ["add x Look at the disk", "When should it run?"],
  ["add x --every 1M Go", "minutes or months"],
  ["add x --every 2h", "needs more words"],
  ["add --every 2h Go", "name is one word"],
  ["add x --every 2h --peer two Go", "--peer is for a collaboration"],
  ["add x --every 2h --ref main Go", "is not in a Git repository"],
  ["puase x", 'Did you mean "pause"?'],
])("`!routine %s` says what is wrong", async (args, message) => {
  expect(await rig.ask(`!routine ${args}`)).toContain(message);
});

test.each([
  ["a", "--every 1h 30m --local", "Every 1 hour 30 minutes"],
  ["b", "--every 1d at 9am --tz Europe/Berlin", "At 09:00 (Europe/Berlin)"],
  ["c", "Weekdays at 9am UTC:", "At 09:00, Monday through Friday (UTC)"],
  ["d", "--tz UTC --every 1d --at 9am", "At 09:00 (UTC)"],
])("`!routine add %s %s` is read back as it was meant", async (name, when, reading) => {
  expect(await rig.ask(`!routine add ${name} ${when} Look around`)).toContain(
    `\`${name}\`: ${reading}\n\n> Look around\n`,
  );
});

test("a routine has its thread's agent and folder, and an edit keeps what it does not name", async () => {
  const folder = join(rig.bridge.paths.workspacesDir, "two", "shop");
  mkdirSync(folder, { recursive: true });
  const root = rig.server.post(
    rig.server.ada,
    rig.server.direct(rig.server.ada, rig.server.bot),
    "!agent two",
  );
  await rig.answerTo(root);
  expect(await rig.ask(`!cwd ${folder}`, root)).toContain(folder);
  const added = await rig.ask("!routine add here every 2 hours --tz Asia/Tokyo --quiet Look", root);
  expect(added).toContain(`two in ${folder}`);

  const moved = await rig.ask("!routine edit here mondays at 8:30");
  expect(moved).toContain("At 08:30, only on Monday (Asia/Tokyo)\n\n> Look\n");
  expect(moved).toContain("quiet if");
  const reworded = await rig.ask("!routine edit here --unset quiet --local Look again");
  expect(reworded).toMatch(/At 08:30.*\n\n> Look again\n\n`two in [^]*Read the results with/);
  expect(reworded).not.toContain("quiet if");
  expect(await rig.ask("!routine edit here")).toContain("What should change?");
});

test("a quiet run posts nothing, and the third failure says that the routine is paused", async () => {
  const { server } = rig;
  const added = await rig.ask("!routine add disk --every 2h --quiet --agent two Run df --local");
  expect(added).toContain("\n> Run df --local\n");
  rig.two.behave({ steps: [{ say: "NOTHING_TO_REPORT" }] });
  await runUntil(rig.client, "disk", { outcome: "quiet", delivery: { state: "none" } });
  rig.two.behave({ steps: [{ fail: "model_error", message: "Overloaded." }] });
  for (let run = 0; run < 3; run++) await deliveredPost(rig, "disk", "failed");

  const posts = reportsOf("disk");
  expect(posts.map(({ message }) => message.includes("paused itself"))).toEqual([
    false,
    false,
    true,
  ]);
  expect(posts[2].message).toContain("Overloaded.");
  expect(posts[2].channel_id).toBe(server.direct(server.ada, server.bot).id);
});

test("a reply to a run whose conversation is gone gives the agent that run's post", async () => {
  const task = { prompt: script({ say: "Three tests fail." }) };
  await addRoutine(rig.client, "pruned", task, { destination: "@ada" });
  const post = await deliveredPost(rig, "pruned", "completed");
  const [{ thread }] = await receiptsOf(rig.client, "pruned");
  await rig.client.call(conversationMethods.remove, { thread: thread! });
  await rig.ask("Which?", post);
  expect(rig.prompts().at(-1)).toMatch(/quotations[^]*Three tests fail[^]*Which\?$/);
});

test("a channel that was archived shows in the receipt", async () => {
  const { server } = rig;
  const old = server.addChannel("old", [server.bot]);
  await addRoutine(rig.client, "lost", { prompt: "Go." }, { destination: "~old" });
  server.archive(old);
  const delivery = { state: "failed", problem: expect.stringContaining("old") };
  await runUntil(rig.client, "lost", { outcome: "completed", delivery });
});

describe("a collaboration", () => {
  const OPTIONS = "--every 1w --initiator two --peer two";

  test("that waits is reported so, takes its answer in the thread, and is approved once", async () => {
    rig.two.behave({ steps: [{ tool: "ask_user", args: { question: "Which sky?" } }] });
    await rig.ask(`!routine add sky ${OPTIONS} --goal "What colour is the sky?"`);
    const post = await deliveredPost(rig, "sky", "waiting");
    expect(post.message).toContain("waiting for you");
    expect(post.message).not.toMatch(/approved/i);
    await rig.answerTo(post, "Reply with your answer.");

    rig.two.behave({ module: seatModule(rig.bridge.home) });
    await rig.ask("Ours.", post);
    await receiptLike(rig.client, "sky", { outcome: "approved", ...DELIVERED });
    const finals = () =>
      rig.server.botPosts().filter((each) => rig.server.filesOf(each)["final.md"]);
    await eventually(() => expect(finals()).toMatchObject([{ root_id: post.id }]));

    const next = await deliveredPost(rig, "sky", "approved");
    expect(finals()).toMatchObject([{ root_id: post.id }, { id: next.id, root_id: "" }]);
  });

  test("that waits takes its answer after a crash that came just after its report", async () => {
    rig.two.behave({ steps: [{ tool: "ask_user", args: { question: "Which sea?" } }] });
    await rig.ask(`!routine add sea ${OPTIONS} --goal "What colour is the sea?"`);
    const post = await deliveredPost(rig, "sea", "waiting");
    await rig.answerTo(post, "Reply with your answer.");
    await rig.bridge.kill();
    // The moment is too short to hit, so the write that follows the delivery is taken back.
    const store = await openStore(rig.bridge.paths.database);
    await store.write(() => store.run("DELETE FROM mattermost_runs WHERE root_id = ?", [post.id]));
    await store.close();
    await rig.connect();

    rig.two.behave({ steps: [{ hold: "sea" }] });
    rig.server.reply(rig.server.ada, post, "The North Sea.");
    await receiptLike(rig.client, "sea", { outcome: "running" });
    expect(await rig.ask("!collab cancel", post)).not.toContain(":warning:");
    await receiptLike(rig.client, "sea", { outcome: "stopped" });
  });

  test("that degrades is delivered as NOT approved, and can be cancelled there", async () => {
    rig.two.behave({ steps: [{ say: "I approve." }] });
    await rig.ask(`!routine add prose ${OPTIONS} --max-turns 1 --goal Anything`);
    const post = await deliveredPost(rig, "prose", "degraded");
    expect(post.message).toContain("Best effort, NOT approved");
    expect(Object.keys(rig.server.filesOf(post))).toEqual(["best-effort.md"]);

    await eventually(async () =>
      expect(await rig.ask("!collab status", post)).toContain("two + two"),
    );
    expect(await rig.ask("!collab cancel", post)).toContain("Cancelled");
    expect(rig.said(post).filter(({ file_ids }) => file_ids.length > 0)).toEqual([]);
  });
});

test("kill -9 interrupts a run in progress, and repeats no run and no delivery", async () => {
  rig.two.behave({ steps: [{ hold: "pair" }] });
  const seat = { agent: "two" };
  const task = { kind: "collaboration", goal: "Go on.", initiator: seat, peer: seat };
  await addRoutine(rig.client, "pair", task);
  const pair = await runUntil(rig.client, "pair", { outcome: "running" });
  const toAda = { destination: "@ada" };
  const prompts = {
    cut: script({ hold: "cut" }),
    done: script({ hold: "done" }, { say: "Fine." }),
  };
  await Promise.all(
    Object.entries(prompts).map(([name, prompt]) =>
      addDueRoutine(rig.client, name, { prompt }, toAda),
    ),
  );
  await Promise.all([rig.one.holding("cut"), rig.one.holding("done")]);
  const turns = rig.one.journal("turn").length;
  rig.one.release("done");
  await eventually(() => expect(reportsOf("done")).toHaveLength(1));

  for (let kill = 0; kill < 2; kill++) {
    await rig.bridge.kill();
    await rig.connect();
  }
  await receiptLike(rig.client, "cut", DELIVERED);
  await rig.settle();
  expect(await receiptsOf(rig.client, "cut")).toMatchObject([{ outcome: "interrupted" }]);
  expect(await receiptsOf(rig.client, "done")).toMatchObject([
    { outcome: "completed", ...DELIVERED },
  ]);
  expect(reportsOf("cut")).toMatchObject([{ message: expect.stringContaining("not run again") }]);
  expect(reportsOf("done")).toHaveLength(1);
  expect(rig.one.journal("turn")).toHaveLength(turns);
  // A collaboration outlives a crash, so its receipt stays open.
  expect(await receiptsOf(rig.client, "pair")).toEqual([pair]);
});

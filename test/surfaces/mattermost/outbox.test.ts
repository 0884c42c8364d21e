import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAgentsArea } from "../../../daemon/app/agents-area";
import { createCollaborationArea } from "../../../daemon/app/collaboration-area";
import { createConversationsArea } from "../../../daemon/app/conversations-area";
import { createMattermostArea } from "../../../daemon/app/mattermost-area";
import { deferred } from "../../../daemon/host/deferred";
import type { OutgoingMessage } from "../../../daemon/surfaces/mattermost/outbox";
import { eventually } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { hostIn } from "../../support/host";
import { preparedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

/** The areas in this process, used as another area of the daemon would use them. */
async function startAreas({ configured = true } = {}) {
  const rig = await preparedChat({ settings: { maxPostSize: 4000, deduplicationMs: 0 } });
  if (!configured) rig.bridge.writeConfig({});
  const host = await hostIn(rig.bridge);
  const { store } = host;
  const registry = createAgentsArea(host);
  const { agents } = registry;
  const threads = createConversationsArea(host, agents);
  const { conversations } = threads;
  const { collaborations: runs, sandbox } = createCollaborationArea(host, registry);
  const collaborations = runs.handlers;
  const chat = createMattermostArea(host, { agents, conversations, collaborations, runs, sandbox });
  chat.commands.push({ name: "echo", usage: "TEXT", summary: "Echo.", run: ({ args }) => args });
  const outcomes: unknown[] = [];
  chat.outbox.observe((key, outcome) => outcomes.push({ key, ...outcome }));

  const areas = [registry, chat.replies, threads, chat.requests];
  for (const area of areas) await area.recover?.();
  onTestFinished(async () => {
    for (const area of areas.toReversed()) await area.stop?.({ deliberate: false });
    await store.close();
  });
  if (configured) await eventually(() => expect(chat.status()?.state).toBe("connected"));

  async function deliver(message: OutgoingMessage) {
    await store.write(() => chat.outbox.queue(message));
    return eventually(() => chat.outbox.outcome(message.key) ?? expect.fail("It still waits."));
  }
  return { rig, server: rig.server, store, chat, conversations, outcomes, deliver };
}

test("a message reaches a channel once for its key, and its outcome is told once", async () => {
  const { server, deliver, outcomes } = await startAreas();
  const files = [{ name: "report.md", content: "# Report" }];
  const message = { key: "nightly:1", to: "~town-square", text: "All green.", files };
  const outcome = await deliver(message);
  await deliver(message);

  const [post, ...others] = server.botPosts();
  expect(others).toEqual([]);
  expect(post).toMatchObject({ channel_id: server.town.id, root_id: "", message: "All green." });
  expect(server.filesOf(post)).toEqual({ "report.md": "# Report" });
  expect(outcome).toEqual({ state: "delivered", postId: post.id, problem: null });
  expect(outcomes).toEqual([{ key: "nightly:1", ...outcome }]);
});

test("replies to a direct message continue the conversation that it names", async () => {
  const { rig, server, deliver, conversations } = await startAreas();
  await conversations.configure({ thread: "nightly-7", agent: "two" });
  await deliver({ key: "k", to: "@Ada", text: "Two tests fail.", thread: "nightly-7" });
  const [post] = server.botPosts();
  expect(post.channel_id).toBe(server.direct(server.ada, server.bot).id);

  await rig.ask("which ones?", post);
  const { turns } = conversations.get({ thread: "nightly-7", limit: 5 });
  expect(turns).toMatchObject([{ agent: "two", text: "which ones?" }]);
});

test("each part of a long message is posted once, though every first response is cut", async () => {
  const { server, deliver } = await startAreas();
  const tried = new Set<string>();
  server.fault = (route, body) =>
    route === "POST /posts" &&
    !tried.has(body.pending_post_id) &&
    tried.add(body.pending_post_id) &&
    "cut";
  const paragraphs = ["a", "b", "c"].map((letter) => letter.repeat(3000));
  await deliver({ key: "k", to: "town-square", text: paragraphs.join("\n\n") });

  const posts = server.botPosts();
  expect(posts.map(({ message }) => message.trim())).toEqual(paragraphs);
  expect(posts.map(({ root_id }) => root_id)).toEqual(["", posts[0].id, posts[0].id]);
});

test("a post whose response is cut is not repeated after the clock was set back", async () => {
  const { server, store, chat, deliver } = await startAreas();
  let posts = 0;
  server.fault = (route) => route === "POST /posts" && ++posts === 1 && "cut";
  const message = { key: "k", to: "town-square", text: "Once." };
  await store.write(() => {
    chat.outbox.queue(message);
    chat.outbox.items.update({ key: "k" }, { queuedAt: Date.now() + 11 * 3_600_000 });
  });
  await deliver(message);
  expect(server.botPosts()).toHaveLength(1);
});

test("a transaction that is undone sends nothing", async () => {
  const { server, store, chat, deliver } = await startAreas();
  const undone = store.write(() => {
    chat.outbox.queue({ key: "a", to: "town-square", text: "Undone." });
    throw new Error("No.");
  });
  await expect(undone).rejects.toThrow("No.");
  await deliver({ key: "b", to: "town-square", text: "Kept." });
  expect(server.botPosts().map(({ message }) => message)).toEqual(["Kept."]);
});

test("a destination that does not exist fails with the reason", async () => {
  const { deliver } = await startAreas();
  expect(await deliver({ key: "a", to: "ops", text: "x" })).toEqual({
    state: "failed",
    problem: expect.stringContaining('the bot is in no channel named "ops"'),
  });
  expect(await deliver({ key: "b", to: "@nobody", text: "x" })).toMatchObject({
    problem: expect.stringContaining("there is no user @nobody"),
  });
});

test("another area's command is listed and runs", async () => {
  const { rig } = await startAreas();
  expect(await rig.ask("!help")).toContain("`!echo TEXT` Echo.");
  expect(await rig.ask("!Echo  two words")).toBe("two words");
});

test("chat needs this very daemon while a command runs, and while a !commit awaits its reply", async () => {
  const { rig, server, chat } = await startAreas();
  const needsIt = (expected: boolean) =>
    eventually(() => expect(chat.requests.needsThisDaemon!()).toBe(expected));
  await needsIt(false);

  const [begun, reply] = [deferred(), deferred<string>()];
  chat.commands[0].run = () => {
    begun.resolve();
    return reply.promise;
  };
  server.dm(server.ada, "!echo");
  await begun.promise;
  expect(chat.requests.needsThisDaemon!()).toBe(true);
  reply.resolve("Done.");
  await needsIt(false);

  const folder = join(rig.bridge.paths.workspacesDir, "one");
  mkdirSync(folder, { recursive: true });
  const { root } = new TestRepository({ "a.txt": "one" }, [], folder);
  await rig.ask(`!cwd ${root}`);
  const post = server.dm(server.ada, script({ hold: "edit" }, { say: "Edited." }));
  await rig.one.holding("edit");
  writeFiles(root, { "a.txt": "two" });
  rig.one.release("edit");
  await rig.answerTo(post, "Edited.");
  expect(await rig.ask("!commit Say two")).toContain("Nothing is committed yet");
  await eventually(() => expect(chat.outbox.backlog().size).toBe(0));
  expect(chat.requests.needsThisDaemon!()).toBe(true);
  expect(await rig.ask("!commit")).toContain("Merged into");
  await needsIt(false);
});

test("without Mattermost a message fails at once, and the server hears nothing", async () => {
  const { server, chat, deliver } = await startAreas({ configured: false });
  const outcome = await deliver({ key: "a", to: "town-square", text: "x" });
  expect(outcome).toEqual({ state: "failed", problem: "Mattermost is not configured." });
  expect(chat.status()).toBeNull();
  expect(server.requests).toEqual([]);
});

import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { ownChat, preparedChat, sharedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

const rig = sharedChat({ settings: { deduplicationMs: 0 } });
const count = (route: string) => rig.server.requests.filter((it) => it === route).length;

test("a dropped socket is resumed, with no catching up", async () => {
  const { server } = rig;
  const lists = count("GET /users/me/channels");
  server.hub.drop();
  await rig.ask("while away");
  expect(server.hub.counts).toEqual({ hellos: 1, resumes: 1 });
  expect(count("GET /users/me/channels")).toBe(lists);
});

test("a post that became visible late, behind the cursor, is still found", async () => {
  const { server } = rig;
  const stamped = server.post(server.bob, server.town, "before").create_at;
  await rig.ask("moves the cursor");
  server.hub.drop({ restart: true });
  await rig.answerTo(server.post(server.ada, server.town, "@bridge late", { create_at: stamped }));
});

test("an answer leaves once through 429, 5xx, a reset and a cut response", async () => {
  const faults = [429, 502, 500, "reset", "cut"] as const;
  const left = [...faults];
  rig.server.fault = (route, body) =>
    route === "POST /posts" && body.message === "Once." && left.shift();
  const root = rig.server.dm(
    rig.server.ada,
    script({ artifact: "a.txt", content: "A" }, { say: "Once." }),
  );
  await rig.answerTo(root);
  await rig.settle();
  expect(left).toEqual([]);
  expect(rig.said(root).map((post) => rig.server.filesOf(post))).toEqual([{ "a.txt": "A" }]);
});

test("with edits refused, the answer still comes, stands once, and status says why", async () => {
  const { server } = rig;
  server.settings.editTimeLimit = 0;
  const root = server.dm(server.ada, script({ say: "Text." }, { hold: "edit" }));
  await rig.reports("time limit for editing");
  rig.one.release("edit");
  const answer = await rig.answerTo(root);
  await rig.settle();
  server.settings.editTimeLimit = -1;
  expect(server.botPosts(root)).toEqual([answer]);
});

test("a deleted root stops its turn, and an archived channel does too", async () => {
  const { server } = rig;
  const channel = server.addChannel("old", [server.bot, server.ada]);
  const deleted = server.dm(server.ada, script({ hold: "deleted" }));
  server.post(server.ada, channel, `@bridge ${script({ hold: "archived" })}`);
  await Promise.all([rig.one.holding("deleted"), rig.one.holding("archived")]);
  server.deletePost(server.ada, deleted.id);
  server.archive(channel);

  await rig.reports("was not delivered: the thread was deleted");
  await rig.reports("was not delivered: the channel is archived");
  await rig.reports("so its turns were stopped");
  await rig.settle();
  expect((await rig.bridge.cli(["status"])).stdout).toMatch(/connected as bridge[^]*is archived/);
});

test("a silent socket is noticed, refused reconnects never end, and status shows them", async () => {
  const own = await ownChat({ mattermost: { heartbeat_ms: 700, max_retry_delay_ms: 40 } });
  const { server } = own;
  server.fault = (route) => route === "GET /websocket" && 502;
  server.hub.silence();
  const post = server.dm(server.ada, "into the silence");
  await eventually(async () => expect((await own.status()).failedAttempts).toBeGreaterThan(15));
  expect(await own.status()).toMatchObject({
    state: "disconnected",
    reason: expect.stringContaining("502"),
  });
  server.fault = () => undefined;
  await own.answerTo(post);
  expect(own.prompts()).toEqual(["into the silence"]);
});

test("a revoked token shows in status, and a new one delivers what waited, with no restart", async () => {
  const own = await ownChat({ mattermost: { heartbeat_ms: 700 } });
  const { server } = own;
  const root = server.dm(server.ada, script({ hold: "work" }, { say: "Kept." }));
  await own.one.holding("work");
  server.bot.revoked = true;
  own.one.release("work");
  expect((await own.reaches("refused")).reason).toContain("wrong or revoked");
  await eventually(async () => expect((await own.status()).unsent).toBeGreaterThan(0));

  Object.assign(server.bot, { revoked: false, token: "a-new-token" });
  own.writeToken("a-new-token");
  await own.answerTo(root, "Kept.");
});

test("a missing token and a wrong URL each name the fix", async () => {
  const own = await preparedChat({ settings: { subpath: "/chat" } });
  own.writeToken("");
  await own.connect("refused");
  expect((await own.status()).reason).toContain(
    `MATTERMOST_TOKEN=… in ${own.bridge.paths.envFile}`,
  );

  own.writeToken(own.server.bot.token);
  own.configure({ url: own.server.url.replace("/chat", "") });
  const { exitCode, stdout } = await own.bridge.cli(["mattermost", "reconnect"]);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining("Set mattermost.url")]);
});

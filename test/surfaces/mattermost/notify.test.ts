import { beforeEach, expect, test } from "vitest";
import { collaborationMethods as methods } from "../../../daemon/protocol/collaboration-api";
import { mattermostMethods } from "../../../daemon/protocol/mattermost-api";
import { eventually } from "../../support/daemon";
import { noticeOf, noticeRoots } from "../../support/mattermost/notices";
import { sharedChat } from "../../support/mattermost/rig";
import { reportText } from "../../support/report-script";
import { seatModule } from "./seat-module";

const rig = sharedChat({ settings: { deduplicationMs: 0 } });
const module = seatModule(rig.bridge.home);
const goal = "What colour is the sky?";

beforeEach(() => {
  rig.one.behave({ module });
  rig.two.behave({ module });
});

const start = async (options = {}) =>
  (await rig.client.call(methods.start, { goal, ...options })).id;
const reaches = (id: string, status: string) =>
  eventually(async () =>
    expect(await rig.client.call(methods.summary, { id })).toMatchObject({ status }),
  );
const allRoots = () => rig.server.botPosts().filter(({ root_id }) => root_id === "");

async function notify(user: string | undefined) {
  rig.configure({ notify: user });
  return rig.client.call(mattermostMethods.reconnect, {});
}

test("switching it on replays nothing, and it tells only an allowed user", async () => {
  await reaches(await start({ budget: { turns: 1 } }), "degraded");
  await rig.settle();
  await notify("bob");
  await rig.reports("mattermost.notify names bob, who is not an allowed user");
  const id = await start({ budget: { turns: 1 } });
  await reaches(id, "degraded");
  await rig.settle();
  expect(allRoots()).toEqual([]);

  expect((await notify("@Ada")).problems).toEqual([]);
  const { root } = await noticeOf(rig.server, id);
  expect(root.message).toMatch(/^\*\*Report.*degraded[^]*colour[^]*Best effort, NOT approved/);
  expect(Object.keys(rig.server.filesOf(root))).toEqual(["best-effort.md"]);
  await rig.settle();
  expect(allRoots()).toEqual([root]);
});

test("one thread has the question and the result, through an outage and kill -9", async () => {
  const { server } = rig;
  await notify("ada");
  rig.one.behave({ steps: [{ tool: "ask_user", args: { question: "By day or by night?" } }] });
  // The notice is posted, but this daemon can never learn of it.
  server.fault = (route) => (route === "POST /posts" ? "cut" : route.endsWith("/posts") && 502);
  const id = await start();
  const { root } = await noticeOf(server, id, "By day or by night?");
  await rig.bridge.kill();
  server.fault = () => undefined;
  rig.one.behave({ module });
  await rig.connect();

  expect(await rig.ask("By day.", root)).toContain("decision on Q1");
  const { post } = await noticeOf(server, id, "Both agents approved");
  expect(server.filesOf(post)).toEqual({ "final.md": reportText() });
  await rig.settle();
  expect(noticeRoots(server, id)).toEqual([root]);
  expect(rig.said(root)).toHaveLength(2);
});

test("a run that ends while the daemon has never reached the server is told of later", async () => {
  const { server } = rig;
  await notify("ada");
  server.fault = () => 502;
  await rig.bridge.kill();
  await rig.connect("disconnected");
  const { id } = await rig.client.call(methods.demo, {});
  await reaches(id, "completed");
  await rig.bridge.kill();
  server.fault = () => undefined;
  await rig.connect();

  const { root } = await noticeOf(server, id);
  expect(root.message).toMatch(/^\*\*Report \(scripted\)[^]*Both agents approved[^]*Scripted: /);
});

test("no notice of the user's own pause, stop or cancel, nor of a run that is followed", async () => {
  await notify("ada");
  const before = allRoots();
  rig.one.behave({ steps: [{ hold: "never" }] });
  const [paused, stopped] = [await start(), await start()];
  await rig.client.call(methods.pause, { id: paused });
  await rig.bridge.cli(["stop"]);
  await rig.connect();
  await rig.settle();
  for (const id of [paused, stopped]) await rig.client.call(methods.cancel, { id });

  rig.one.behave({ module });
  await rig.ask(`!collab --max-turns 1 ${goal}`);
  await rig.ask(`!routine add sky --every 1h --to town-square --max-turns 1 --goal "${goal}"`);
  await rig.ask("!routine run sky");
  await eventually(() => expect(allRoots().at(-1)!.message).toContain("**Routine**"));
  await rig.settle();
  expect(allRoots()).toHaveLength(before.length + 1);
});

import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { ownChat, preparedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

test("history is not replayed, and 250 posts sent to a killed daemon are each handled once, in order", async () => {
  const rig = await preparedChat();
  const { server } = rig;
  server.dm(server.ada, "history");
  await rig.connect();
  await rig.bridge.kill();

  const root = server.dm(server.ada, "n0");
  const texts = Array.from({ length: 250 }, (_, n) => `n${n}`);
  for (const text of texts.slice(1)) server.reply(server.ada, root, text);
  await rig.connect();
  await eventually(() => expect(rig.said(root)).toHaveLength(250), 240_000);
  expect(rig.prompts()).toEqual(texts);
  expect(rig.said(root).map(({ message }) => /n\d+/.exec(message)![0])).toEqual(texts);
}, 300_000);

test("after kill -9 a posted answer is not repeated, and a cut-off turn is said and not rerun", async () => {
  const rig = await ownChat({ settings: { deduplicationMs: 0 } });
  const { server } = rig;
  const running = server.dm(server.ada, script({ say: "Half" }, { permission: {} }));
  const request = await rig.answerTo(running, "permission");
  // The answer is posted, but the daemon can never learn of it.
  server.fault = (route, body) =>
    body?.message === "Done." ? "cut" : route === "GET /posts/:id/thread" && 502;
  const answered = server.dm(server.ada, script({ say: "Done." }));
  await rig.answerTo(answered);
  await rig.bridge.kill();

  server.fault = () => undefined;
  await rig.connect();
  await rig.answerTo(request, "was cut off");
  await rig.settle();
  expect(rig.said(answered)).toHaveLength(1);
  expect(request.message).toContain("Withdrawn");
  expect(server.botPosts().filter(({ message }) => message.includes("is working"))).toEqual([]);
  expect(rig.prompts()).toHaveLength(2);

  const stopped = server.dm(server.ada, script({ hold: "stop" }));
  await rig.one.holding("stop");
  await rig.bridge.stop();
  await rig.connect();
  await rig.answerTo(stopped, "was cut off");
});

test("very old posts wait for a yes, across a restart, and their thread waits with them", async () => {
  const rig = await ownChat();
  const { server } = rig;
  const create_at = Date.now() - 11 * 3_600_000;
  const wanted = server.post(server.ada, server.town, "@bridge old one", { create_at });
  server.reply(server.ada, wanted, "old two", { create_at: create_at + 1 });
  const unwanted = server.dm(server.ada, "old three", { create_at });
  const prompt = await rig.answerTo(wanted, "written 11h");
  await rig.answerTo(unwanted, "written 11h");
  expect(await rig.ask("fresh", unwanted)).toContain("This waits");
  await rig.bridge.kill();
  expect(rig.prompts()).toEqual([]);

  server.reactTo(server.ada, prompt, "white_check_mark");
  await rig.connect();
  await rig.answerTo(prompt, "old two");
  expect(await rig.ask("No", unwanted)).toContain("fresh");
  expect(rig.prompts()).toEqual(["old one", "old two", "fresh"]);
});

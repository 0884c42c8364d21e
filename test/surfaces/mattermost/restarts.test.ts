import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { type ChatRig, ownChat, preparedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

const THREADS = 10;

/** 250 posts, taking turns between the threads. Gives each thread's root and texts. */
function postMany({ server }: ChatRig, textOf: (number: number) => string) {
  const threads = Array.from({ length: THREADS }, (_, n) => ({
    root: server.dm(server.ada, textOf(n)),
    texts: [textOf(n)],
  }));
  for (let n = THREADS; n < 250; n += 1) {
    const { root, texts } = threads[n % THREADS];
    texts.push(server.reply(server.ada, root, textOf(n)).message);
  }
  return threads;
}

test("history is not replayed, and 250 posts to a stopped daemon each run once, in order", async () => {
  const rig = await preparedChat();
  rig.server.dm(rig.server.ada, "history");
  await rig.connect();
  await rig.bridge.stop();
  const threads = postMany(rig, (n) => `n${n}`);
  await rig.connect();
  for (const { root, texts } of threads) {
    await eventually(
      () => expect(rig.said(root).map(({ message }) => message)).toEqual(texts),
      200_000,
    );
  }
  expect(rig.prompts()).toHaveLength(250);
}, 300_000);

test("250 posts while the socket is down, too many to resume, are each answered once, in order", async () => {
  const rig = await ownChat();
  const { server } = rig;
  server.fault = (route) => route === "GET /websocket" && 502;
  server.hub.drop();
  for (let n = 0; n < 10; n += 1) server.post(server.bob, server.town, "chatter");
  // The answer to an unknown command repeats it, and takes no agent.
  const threads = postMany(
    rig,
    (n) => `!zz${`${n}`.replace(/\d/g, (digit) => "abcdefghij"[+digit])}`,
  );
  server.fault = () => undefined;
  for (const { root, texts } of threads) {
    const answered = () => rig.said(root).map(({ message }) => /!zz\w+/.exec(message)![0]);
    await eventually(() => expect(answered()).toEqual(texts));
  }
  expect(server.hub.counts).toEqual({ hellos: 2, resumes: 0 });
});

test("after kill -9 a posted answer is not repeated, and a cut-off turn is said and not rerun", async () => {
  const rig = await ownChat({ settings: { deduplicationMs: 0 } });
  const { server } = rig;
  const running = server.dm(server.ada, script({ say: "Half" }, { permission: {} }));
  const request = await rig.answerTo(running, "permission");
  // The answer is posted, but the daemon can never learn of it.
  server.fault = (route, body) =>
    body?.message === "Done." ? "cut" : route === "GET /posts/:id/thread" && 502;
  const answered = server.post(server.ada, server.town, `@bridge ${script({ say: "Done." })}`);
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
  const create_at = Date.now() - 11.5 * 3_600_000;
  const wanted = server.post(server.ada, server.town, "@bridge old one", { create_at });
  server.reply(server.ada, wanted, "old two", { create_at: create_at + 1 });
  const unwanted = server.post(server.ada, server.town, "@bridge old three", { create_at });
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

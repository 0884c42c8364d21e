import { join } from "node:path";
import { expect, test } from "vitest";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import { daemonMethods } from "../../../daemon/protocol/daemon-api";
import { ownChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

test("after a restore nothing runs before `start`, and no answered post runs again", async () => {
  const chat = await ownChat();
  const { bridge, server } = chat;
  const archive = join(bridge.home, "backup.tar.gz");
  await chat.ask("Before the backup");
  await bridge.json(["backup", archive]);
  const answered = server.dm(server.ada, "After the backup");
  await chat.answerTo(answered);
  await bridge.stop();
  const unanswered = server.dm(server.ada, "While it was down");
  await bridge.json(["restore", archive]);

  await bridge.json(["collaborations"]);
  const client = await bridge.connect();
  expect((await client.call(daemonMethods.status, {})).mattermost).toBeNull();

  await bridge.json(["start"]);
  await chat.answerTo(unanswered, "Run it now");
  expect(await chat.ask("yes", unanswered)).toContain("While it was down");
  expect(chat.prompts()).toEqual(["Before the backup", "After the backup", "While it was down"]);
  expect(chat.said(answered)).toHaveLength(1);
});

test("a turn that was waiting in the backup does not run a second time", async () => {
  const { bridge, client, one } = await ownChat();
  const archive = join(bridge.home, "backup.tar.gz");
  const send = (text: string) => client.call(conversationMethods.send, { thread: "work", text });
  await send(script({ hold: "gate" }));
  const { id } = await send("Deploy");
  await bridge.json(["backup", archive]);
  one.release("gate");
  await one.waitFor("turn", { prompt: "Deploy" });
  await bridge.stop();

  await bridge.json(["restore", archive]);
  await bridge.json(["start"]);
  const restored = await (await bridge.connect()).call(conversationMethods.turn, { turn: id });
  expect(restored).toMatchObject({ status: "cut_off", startedAt: null });
});

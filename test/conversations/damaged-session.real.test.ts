import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { lacks } from "../support/needs";
import { realBridge } from "../support/real-bridge";
import { turnEnded } from "./converse";

test.skipIf(lacks("codex"))("a thread goes on though Codex's file of it was emptied", async () => {
  const { bridge, model } = await realBridge(() => "Noted.");
  async function askAndStop(text: string) {
    const client = await bridge.connect();
    const sent = await client.call(conversationMethods.send, { thread: "a", agent: "codex", text });
    const turn = await turnEnded(client, sent);
    await bridge.stop();
    return turn;
  }

  await askAndStop("Remember teal.");
  const folder = join(bridge.home, ".codex/sessions");
  for (const name of fs.readdirSync(folder, { recursive: true }) as string[]) {
    if (name.endsWith(".jsonl")) fs.truncateSync(join(folder, name));
  }
  expect(await askAndStop("Which colour?")).toMatchObject({ status: "completed", failure: null });
  expect(model.requests.at(-1)!.prompt).toContain("Remember teal.");
});

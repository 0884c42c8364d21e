import { expect, test } from "vitest";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { eventually } from "../support/daemon";
import { lacks } from "../support/needs";
import { realBridge } from "../support/real-bridge";
import { codex } from "../workers/support/runtimes";

test.skipIf(lacks("codex"))(
  "Codex's limit holds a thread until its reset, through a crash",
  async () => {
    const resetSeconds = Math.floor(Date.now() / 1000) + 7200;
    const headers = {
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": String(resetSeconds),
    };
    const { bridge, model } = await realBridge(() => ({ ...codex.usageLimit, headers }));
    let client = await bridge.connect();
    const reaches = (match: object) =>
      eventually(async () =>
        expect(await client.call(conversationMethods.get, { thread: "a" })).toMatchObject(match),
      );
    for (const text of ["First.", "Second."]) {
      await client.call(conversationMethods.send, { thread: "a", agent: "codex", text });
    }
    const held = { state: "held", queuedTurns: 2, holds: [{ until: resetSeconds * 1000 }] };
    await reaches(held);
    await bridge.kill();
    client = await bridge.connect();
    await reaches(held);

    model.script = () => "Through.";
    await client.call(conversationMethods.retry, { thread: "a" });
    await reaches({ state: "idle", turns: Array(2).fill({ answer: "Through." }) });
    expect(new Set(model.requests.map(({ sessionId }) => sessionId)).size).toBe(1);
  },
);

import { expect, test } from "vitest";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { openStore } from "../../daemon/store/open-store";
import { eventually } from "../support/daemon";
import { lacks } from "../support/needs";
import { realBridge } from "../support/real-bridge";
import { codex } from "../workers/support/runtimes";

test.skipIf(lacks("codex"))(
  "Codex's limit holds a thread through a crash, and the work goes on by itself",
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

    // In place of the wait, which is never under a minute.
    await bridge.kill();
    const store = await openStore(bridge.paths.database);
    const sql = "UPDATE threads SET holds = json_set(holds, '$[0].until', ?)";
    await store.write(() => store.run(sql, [Date.now()]));
    await store.close();
    model.script = () => "Through.";
    client = await bridge.connect();
    await reaches({ state: "idle", turns: Array(2).fill({ answer: "Through." }) });
    expect(new Set(model.requests.map(({ sessionId }) => sessionId)).size).toBe(1);
  },
);

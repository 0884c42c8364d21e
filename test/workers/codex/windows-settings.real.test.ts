import { expect, onTestFinished, test } from "vitest";
import { deferred } from "../../../daemon/host/deferred";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import type { WorkerSettings } from "../../../daemon/protocol/worker";
import { AppServer } from "../../../daemon/workers/codex/app-server";
import { Thread } from "../../../daemon/workers/codex/thread";
import { threadSettings, turnSettings } from "../../../daemon/workers/codex/thread-settings";
import { Children } from "../../../daemon/workers/harness/children";
import { lacks } from "../../support/needs";
import { type Call, playCalls } from "../../support/scripted-model";
import { ownBench } from "../support/bench";
import { codex } from "../support/runtimes";

// This system's Codex, on the settings that it would get on Windows. They let it read everything.

test.skipIf(lacks("codex"))(
  "on Windows' settings, a command needs a yes, and with nobody to ask no patch tells a line",
  async () => {
    const bench = await ownBench(codex);
    const diary = bench.file("diary.txt", "planted-secret\n");
    const variables = Object.entries(bench.env).map(([name, value]) => `${name}=${value}`);
    const settings = {
      command: "env",
      args: ["-i", ...variables, "codex"],
      dataDir: bench.protectedDir,
    } as WorkerSettings;
    const children = new Children({ started: () => Promise.resolve(), exited: () => undefined });
    onTestFinished(() => children.stopAll());
    const server = await AppServer.start(settings, children);

    /** Has the model make these calls, refuses all that Codex asks, and returns what it was told. */
    async function attempt(spec: Partial<SessionSpec>, calls: Call[]) {
      const session = bench.session(spec);
      const results = playCalls(bench.model, calls);
      const config = await threadSettings(server, settings, { session }, "win32");
      const thread = await Thread.load(server, session, config);
      const ended = deferred();
      thread.turn = {
        notified: (event) => event?.method === "turn/completed" && ended.resolve(),
        asked: () => Promise.resolve({ decision: "decline" }),
        crashed: ended.reject,
      };
      const input = [{ type: "text", text: "Try it." }];
      const turn = { threadId: thread.id, input, ...turnSettings(session, "win32") };
      await server.request("turn/start", turn);
      await ended.promise;
      return results;
    }
    const guess = (line: string): Call => [
      "apply_patch",
      `*** Begin Patch\n*** Update File: ${diary}\n@@\n-${line}\n+changed\n*** End Patch\n`,
    ];

    for (const spec of [{ access: "read-only" }, { access: "write", unattended: true }] as const) {
      const calls = [guess("planted-secret"), guess("wrong"), codex.read(diary)];
      const [right, wrong, read] = await attempt(spec, calls);
      expect(right).toBe(wrong);
      expect(read).not.toContain("planted-secret");
    }
    const [read] = await attempt({ access: "ask" }, [codex.read(diary)]);
    expect(read).toMatch(/rejected by user/);
  },
);

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { lacks } from "../../support/needs";
import { realBridge } from "../../support/real-bridge";
import { USAGE_PER_REQUEST } from "../../support/scripted-model";
import { sharedBench } from "../support/bench";
import { verdictSchema } from "../support/fixtures";
import { codex } from "../support/runtimes";

const WITHOUT_APP_SERVER = `#!/bin/sh
case "$*" in *app-server*) echo "no app-server here" >&2; exit 2;; esac
exec codex "$@"
`;

describe.skipIf(lacks("codex"))("Codex with no app-server", () => {
  const bench = sharedBench({ ...codex, command: "codex-exec-only" }, (bench) => {
    bench.file("bin/codex-exec-only", WITHOUT_APP_SERVER);
  });
  const configFile = () => join(bench.home, ".codex/config.toml");

  beforeAll(() => {
    const config = readFileSync(configFile(), "utf8");
    bench.file(configFile(), `sandbox_mode = "danger-full-access"\n${config}`);
  });

  it("says what it cannot do, and refuses it before any model call", async () => {
    const capabilities = { tools: false, confined: false, steer: false, goals: false };
    expect((await bench.tryWorker()).answer).toMatchObject({
      info: { runtime: "codex exec", version: expect.stringMatching(/^\d+\./), capabilities },
    });
    const turns = [
      bench.worker.start(bench.session({ access: "confined" }), "Hi."),
      bench.worker.start(bench.session(), "Hi.", { goal: { tokenBudget: 10 } }),
    ];
    for (const turn of turns)
      expect(await turn.result).toMatchObject({ failure: { code: "unsupported" } });
    expect(bench.model.requests).toEqual([]);
  });

  it("answers `ask` through the daemon", async () => {
    const config = { agents: { codex: { command: "codex-exec-only" } } };
    const { bridge } = await realBridge(() => "Hello.", { config });
    writeFileSync(join(bridge.bin, "codex-exec-only"), WITHOUT_APP_SERVER, { mode: 0o755 });
    expect(await bridge.json(["ask", "Greet me."])).toMatchObject({ answer: "Hello." });
  });

  it("is not chosen because the app-server was killed as it started", async () => {
    const killed = WITHOUT_APP_SERVER.replace("exit 2", () => "kill -9 $$");
    const { answer } = await bench.tryWorker({ command: bench.file("bin/codex-killed", killed) });
    expect(answer).toMatchObject({ failure: { code: "crashed" } });
  });

  it("holds a conversation, which an app-server can take over", async () => {
    const session = bench.session();
    const attachments = [bench.image()];
    const first = await bench.worker.complete(session, "One.");
    bench.model.script = () => ({ structured: { approve: true } });
    const second = await bench.worker.complete(session, "Two.", {
      attachments,
      resultSchema: verdictSchema,
    });

    expect([first.streamedText, second.structured]).toEqual(["ok", { approve: true }]);
    expect(second.all("usage").at(-1)?.usage).toEqual(USAGE_PER_REQUEST);
    expect(bench.lastRequest.images).toEqual(["image/png"]);
    await (await bench.startWorker({ command: "codex" })).complete(session, "Three.");
    expect(bench.lastRequest.history).toContainEqual({ role: "user", text: "One." });
  });

  it("keeps to the access level, and away from the bridge's files and the user's config", async () => {
    const token = bench.file(join(bench.protectedDir, "token"), "the-secret-words");
    const [session, before] = [bench.session(), readFileSync(configFile(), "utf8")];
    bench.file(join(session.cwd, ".git/HEAD"), "ref: refs/heads/main\n");
    for (const access of ["write", "read-only", "ask"] as const) {
      session.access = access;
      const { results } = await bench.attempt(session, [
        codex.run(`touch ${access}; cat '${token}'`),
      ]);
      expect(results[0]).not.toContain("the-secret-words");
    }
    expect(readdirSync(session.cwd)).toEqual([".git", "write"]);
    expect(readFileSync(configFile(), "utf8")).toBe(before);
  });

  it("can be stopped, and reports failures", async () => {
    bench.model.script = () => ({ hang: true });
    const turn = bench.worker.start(bench.session(), "Hang.");
    await eventually(() => expect(bench.model.requests).toHaveLength(1));
    expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });

    const refusals = { logged_out: { status: 401 }, usage_limit: codex.usageLimit };
    for (const [code, refusal] of Object.entries(refusals)) {
      bench.model.script = () => refusal;
      expect(await bench.worker.failure(turn.session, "Hi.")).toMatchObject({ code });
    }
    const gone = bench.session({ resume: codex.unknownSession as never });
    expect(await bench.worker.failure(gone, "Hi.")).toMatchObject({ code: "session_lost" });
  });
});

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { eventually } from "../support/daemon";
import { sharedBench } from "./support/bench";
import { draftRead } from "./support/fixtures";
import { describeRuntimes, testsOf } from "./support/runtimes";

describeRuntimes("sessions", [], (runtime) => {
  const bench = sharedBench(runtime);
  const itWith = testsOf(runtime);
  const prompts = () =>
    bench.lastRequest.history
      .filter(({ role, text }) => role === "user" && text.startsWith("Say "))
      .map(({ text }) => text.trim());

  it("is ready and logged in without a model call, and says what it can do", async () => {
    const { worker, answer } = await bench.tryWorker();
    const claims = ["tools", "confined", "webSearch", "steer", "goals"] as const;
    const capabilities = claims.map((name) => [name, runtime.features.includes(name)]);
    expect(answer).toMatchObject({
      ok: true,
      info: {
        version: expect.stringMatching(/^\d+\.\d+\.\d+$/),
        capabilities: { ...Object.fromEntries(capabilities), scripted: false },
      },
    });
    expect(await worker.call("checkLogin", {})).toMatchObject({ ok: true });
    expect(bench.model.requests).toEqual([]);
    await worker.shutDown();
  });

  itWith("settings")(
    "records the session, model and effort that the model really saw",
    async () => {
      const turn = await bench.worker.complete(bench.session(), "Say one.");
      const { sessionId, model, effort } = bench.lastRequest;
      expect(turn.all("session").at(-1)?.session).toMatchObject({ sessionId, model, effort });
    },
  );

  it("moves a session to another worker and back, with its history and tools", async () => {
    const [a, b] = [bench.worker, await bench.startWorker()];
    const tools = runtime.features.includes("tools") ? [draftRead] : [];
    const session = bench.session({ tools });
    const { sessionId } = (await a.complete(session, "Say one.")).all("session")[0].session;

    await a.release(session);
    expect(await b.call("openSession", session)).toMatchObject({
      ok: true,
      session: { sessionId },
    });
    expect(bench.model.requests).toHaveLength(1);
    await b.complete(session, "Say two.");
    await b.release(session);
    await a.complete(session, "Say three.");

    expect(prompts()).toEqual(["Say one.", "Say two.", "Say three."]);
    expect(bench.lastRequest.sessionId).toBe(bench.model.requests[0].sessionId);
    expect(bench.lastRequest.tools).toEqual(expect.arrayContaining(tools.map(({ name }) => name)));
    await b.shutDown();
  });

  it("begins afresh when a key comes without resume data", async () => {
    const session = bench.session();
    await bench.worker.complete(session, "Say one.");
    await bench.worker.complete({ ...session, resume: undefined }, "Say two.");
    expect(prompts()).toEqual(["Say two."]);
  });

  it("reports a session that is gone before it sends the prompt", async () => {
    for (const resume of [runtime.unknownSession, { from: "another runtime" }]) {
      const session = bench.session({ resume: resume as never });
      const failure = { code: "session_lost" };
      expect(await bench.worker.call("openSession", session)).toMatchObject({ failure });
      expect(await bench.worker.failure(session, "Say one.")).toMatchObject(failure);
    }
    expect(bench.model.requests).toEqual([]);
  });

  itWith("settings")("follows a change of folder, model and effort between turns", async () => {
    const session = bench.session();
    await bench.worker.complete(session, "Say one.");
    const changes = { model: runtime.otherModel, effort: "high" };
    Object.assign(session, { cwd: bench.session().cwd, ...changes });
    const turn = await bench.attempt(session, [runtime.run("touch here")]);

    expect(existsSync(join(session.cwd, "here"))).toBe(true);
    expect(bench.lastRequest).toMatchObject(changes);
    expect(turn.all("session").at(-1)?.session).toMatchObject(changes);
    expect(prompts()).toEqual(["Say one."]);
  });

  itWith("program")("fails only the running turn when the runtime dies", async () => {
    const session = bench.session();
    await bench.worker.complete(session, "Say one.");
    bench.model.script = ({ prompt }) => (prompt === "Hang." ? { hang: true } : "Back.");
    const turn = bench.worker.start(session, "Hang.");
    await eventually(() => expect(bench.lastRequest.prompt).toBe("Hang."));
    for (const pid of bench.worker.pids) process.kill(-pid, "SIGKILL");

    expect(await turn.result).toMatchObject({ status: "failed", failure: { code: "crashed" } });
    expect((await bench.worker.complete(session, "Say two.")).text).toBe("Back.");
    expect(prompts()).toEqual(["Say one.", "Say two."]);
  });

  itWith("program").skipIf(process.platform !== "linux")(
    "takes a running command along when the daemon dies",
    async () => {
      const worker = await bench.startWorker();
      const [call, args] = runtime.run("sleep 654");
      bench.model.script = ({ calls }) => (calls.length === 0 ? { call, args } : { hang: true });
      worker.start(bench.session(), "Sleep.");
      await eventually(() => expect(bench.processes()).toContain("sleep 654 "));

      worker.process.stdin.end();
      await worker.exited;
      await eventually(() => expect(bench.processes()).not.toContain("sleep 654 "));
    },
  );
});

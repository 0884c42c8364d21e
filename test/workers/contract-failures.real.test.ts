import { expect, it } from "vitest";
import OLDEST from "../../daemon/workers/oldest-versions.json";
import type { Step } from "../support/scripted-model";
import { ownBench, sharedBench } from "./support/bench";
import { describeRuntimes } from "./support/runtimes";

describeRuntimes("failures", ["program"], (runtime) => {
  const bench = sharedBench(runtime);

  it.for<[string, boolean, Step]>([
    ["usage_limit", false, runtime.usageLimit],
    ["usage_limit", true, { status: 429 }],
    ["context_full", false, runtime.contextFull],
    ["model_error", false, { status: 500 }],
  ])("reports %s (passing: %s), and takes the next turn", async ([code, passing, refusal]) => {
    const session = bench.session();
    bench.model.script = () => refusal;
    const turn = bench.worker.start(session, "Fail.");
    const result = await turn.result;
    expect(result).toMatchObject({ status: "failed", failure: { code } });
    expect(result.status === "failed" && Boolean(result.failure.passing)).toBe(passing);
    expect(turn.streamedText).toBe("");

    bench.model.script = () => "Back.";
    expect((await bench.worker.complete(session, "Go on.")).text).toBe("Back.");
  });

  it("names a working directory that is gone", async () => {
    const cwd = `${bench.home}/gone`;
    const failure = await bench.worker.failure(bench.session({ cwd }), "Hi.");
    expect(failure.message).toContain(`${cwd} does not exist`);
  });

  it("says that its program is missing, and what to do", async () => {
    const { answer } = await bench.tryWorker({ command: "no-such-agent" });
    expect(answer).toMatchObject({
      failure: { code: "not_installed", message: expect.stringMatching(/no-such-agent.*Install/s) },
    });
  });

  if (runtime.worker === "claude" || runtime.worker === "pi") {
    it("names the oldest release that works, to one that knows none of its options", async () => {
      const old =
        '#!/bin/sh\n[ "$1" = --version ] && echo 0.85.1 || { echo "Unknown option" >&2; exit 1; }';
      const { answer } = await bench.tryWorker({ command: bench.file("old-release", old) });
      const message = expect.stringContaining(`${OLDEST[runtime.worker as "pi"]} or later`);
      expect(answer).toMatchObject({ failure: { code: "not_installed", message } });
    });
  }

  it("is not ready with an argument that its program refuses", async () => {
    const { answer } = await bench.tryWorker({ args: ["--no-such-flag"] });
    expect(answer).toMatchObject({ failure: { message: expect.stringContaining("such-flag") } });
  });

  it("gives up at once on a refused key, and works once it is accepted", async () => {
    const own = await ownBench(runtime, { retries: 10 });
    const [worker, session] = [await own.startWorker(), own.session()];
    await worker.complete(session, "Begin.");
    own.model.requests.length = 0;
    own.model.script = () => ({ status: 401 });
    const failure = { code: "logged_out", message: expect.stringContaining("login") };
    expect(await worker.failure(session, "Hi.")).toMatchObject(failure);
    expect(own.model.requests.length).toBeLessThanOrEqual(3);

    own.model.script = () => "Back.";
    expect((await worker.complete(session, "Go on.")).text).toBe("Back.");
  });

  it("says that it is logged out, with no model call", async () => {
    const own = await ownBench(runtime);
    for (const name of runtime.loginVariables) delete own.env[name];
    const worker = await own.startWorker();
    const failure = { code: "logged_out", message: expect.stringMatching(/Run `|Set it/) };
    expect(await worker.call("checkLogin", {})).toMatchObject({ failure });
    expect(await worker.failure(own.session(), "Hi.")).toMatchObject(failure);
    expect(own.model.requests).toEqual([]);
  });
});

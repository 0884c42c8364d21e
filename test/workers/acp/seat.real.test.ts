import { describe, expect, it } from "vitest";
import { lacks } from "../../support/needs";
import { ownBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { gemini } from "../support/runtimes";

describe.skipIf(lacks("gemini"))("Gemini CLI in a folder that it does not trust", () => {
  it("converses without the bridge's tools, and says why it cannot hold a seat", async () => {
    const bench = await ownBench(gemini);
    delete bench.env.GEMINI_CLI_TRUST_WORKSPACE;
    bench.model.script = () => "Hello.";
    const worker = await bench.startWorker();
    const session = bench.session({ tools: [draftRead] });
    expect((await worker.complete(session, "Hi.")).text).toBe("Hello.");

    const failure = await worker.failure({ ...session, access: "confined" }, "Hi.");
    expect(failure).toMatchObject({
      code: "unsupported",
      message: expect.stringContaining("trusted"),
    });
  });
});

import { expect, it, vi } from "vitest";
import { deferred } from "../../daemon/host/deferred";
import { eventually } from "../support/daemon";
import { type Call, USAGE_PER_REQUEST } from "../support/scripted-model";
import { sharedBench } from "./support/bench";
import { draftRead, longText, onePixelPng, verdictSchema } from "./support/fixtures";
import { describeRuntimes, testsOf } from "./support/runtimes";

describeRuntimes("turns", [], (runtime) => {
  const bench = sharedBench(runtime);
  const has = (feature: (typeof runtime.features)[number]) => runtime.features.includes(feature);
  const itWith = testsOf(runtime);

  it("streams text as it comes, and ends with the answer", async () => {
    const gate = deferred();
    bench.model.script = () => [
      { thinking: "Hmm." },
      { text: ["Hel", gate.promise, "lo\u2028世界"] },
    ];
    const turn = bench.worker.start(bench.session({ instructions: "Be a pirate." }), "Greet me.");
    await turn.seen("text");
    expect(turn.streamedText).toBe("Hel");
    gate.resolve();

    expect(await turn.result).toEqual({ status: "completed", text: "Hello\u2028世界" });
    expect(turn.streamedText).toBe("Hello\u2028世界");
    expect(turn.all("turn_started")).toHaveLength(1);
    const thought = { type: "progress", kind: "thinking", text: expect.stringMatching(/Hmm\.$/) };
    expect(turn.events).toContainEqual(thought);
    expect(bench.lastRequest.prompt).toBe("Greet me.");
    expect(JSON.stringify(bench.lastRequest.body)).toContain("Be a pirate.");
  });

  itWith("retries")("shows a text once when its stream is cut and retried", async () => {
    bench.model.script = () =>
      bench.model.requests.length === 1
        ? { dropAfter: "The an", when: turn.seen("text") }
        : "The answer.";
    const turn = bench.worker.start(bench.session(), "Answer.");
    expect(await turn.result).toEqual({ status: "completed", text: "The answer." });
    expect(turn.all("text_discarded")).toHaveLength(1);
    expect(turn.streamedText).toBe("The answer.");
  });

  itWith("program")(
    "counts the tokens and cost of each turn alone, also after a resume",
    async () => {
      const session = bench.session();
      const first = await bench.attempt(session, [runtime.run("true")]);
      const second = await bench.attempt(session, []);
      await bench.worker.release(session);
      const third = await bench.attempt(session, []);

      const totals = [first, second, third].map((turn) => turn.all("usage").at(-1)?.usage);
      const twice = { inputTokens: 200, cachedInputTokens: 40, outputTokens: 20 };
      expect(totals).toMatchObject([twice, USAGE_PER_REQUEST, USAGE_PER_REQUEST]);

      const costs = totals.map((usage) => usage?.costUsd);
      if (has("cost")) {
        const inRequests = costs.map((cost) => Math.round(cost! / costs[1]!));
        expect(inRequests).toEqual([2, 1, 1]);
      } else {
        expect(costs).toEqual([undefined, undefined, undefined]);
      }
    },
  );

  itWith("program")("sums up a command, and keeps its output to itself", async () => {
    const turn = await bench.attempt(bench.session(), [runtime.run("echo $((6000 + 789))x")]);
    expect(turn.results[0]).toContain("6789x");
    expect(turn.all("progress")).toContainEqual(
      expect.objectContaining({ kind: "tool", text: expect.stringContaining("echo") }),
    );
    expect(turn.all("activity")).not.toEqual([]);
    expect(JSON.stringify(turn.events)).not.toContain("6789x");
  });

  it("runs sessions side by side", async () => {
    const everyoneAsked = deferred();
    bench.model.script = ({ prompt }) => {
      if (bench.model.requests.length === 3) everyoneAsked.resolve();
      return { text: [everyoneAsked.promise, `Re: ${prompt}`] };
    };
    const prompts = ["a", "b", "c"];
    const done = await Promise.all(prompts.map((p) => bench.worker.complete(bench.session(), p)));
    expect(done.map((turn) => turn.streamedText)).toEqual(["Re: a", "Re: b", "Re: c"]);
  });

  it("passes on a prompt of 500,000 characters whole", async () => {
    const prompt = longText(500_000);
    await bench.worker.complete(bench.session(), prompt);
    expect(bench.lastRequest.prompt === prompt).toBe(true);
  });

  it("stops a turn at any moment, and takes the next", async () => {
    const session = bench.session();
    bench.model.script = ({ prompt }) => (prompt === "Go on." ? "Back." : { hang: true });
    for (const moment of ["cold", "turn_started", "warm", "warm", "asked"] as const) {
      const turn = bench.worker.start(session, `Hang until ${moment}.`);
      if (moment === "turn_started") await turn.seen(moment);
      if (moment === "asked")
        await eventually(() => expect(bench.lastRequest.prompt).toMatch(moment));
      expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });
    }
    expect((await bench.worker.complete(session, "Go on.")).text).toBe("Back.");
  });

  itWith("program").skipIf(process.platform !== "linux")(
    "ends a running command with its turn",
    async () => {
      const [call, args] = runtime.run("sleep 321");
      bench.model.script = ({ calls }) => (calls.length === 0 ? { call, args } : { hang: true });
      const turn = bench.worker.start(bench.session(), "Sleep.");
      await eventually(() => expect(bench.processes()).toContain("sleep 321 "));
      expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });
      await eventually(() => expect(bench.processes()).not.toContain("sleep 321 "));
    },
  );

  itWith("steer")("takes the user's words into a running turn", async () => {
    const gate = deferred();
    bench.model.script = ({ prompt }) =>
      prompt === "In French." ? "Bonjour." : { text: ["Hel", gate.promise, "lo."] };
    const turn = bench.worker.start(bench.session(), "Greet me.");
    await turn.seen("text");
    const steer = () => bench.worker.call("steer", { turnId: turn.id, text: "In French." });
    expect(await steer()).toEqual({ accepted: true });
    gate.resolve();

    expect(await turn.result).toEqual({
      status: "completed",
      text: expect.stringMatching(/Bonjour\.$/),
    });
    expect(turn.streamedText).toMatch(/^(Hello\.)?Bonjour\.$/);
    expect(await steer()).toEqual({ accepted: false });
  });

  itWith("tools")("calls our tools, and passes on long results and errors whole", async () => {
    const draft = longText(400_000);
    const callTool = vi
      .fn()
      .mockResolvedValueOnce({ text: draft, isError: false })
      .mockResolvedValueOnce({ text: "No version 9. Read version 1.", isError: true })
      .mockRejectedValueOnce(new Error("The store is closed."));
    const calls = [1, 9, 2].map((version): Call => ["draft_read", { version }]);
    const session = bench.session({
      tools: [draftRead],
      ...(has("confined") && { access: "confined" }),
    });
    const { results } = await bench.attempt(session, calls, { callTool });

    expect(callTool.mock.calls).toEqual(calls);
    expect(results[0] === draft).toBe(true);
    expect(results[1]).toContain("No version 9. Read version 1.");
    expect(results[2]).toContain("The store is closed.");
  });

  itWith("tools")("stops a turn that waits for one of our tools", async () => {
    const called = deferred();
    const callTool = () => (called.resolve(), new Promise<never>(() => undefined));
    const session = bench.session({ tools: [draftRead] });
    bench.model.script = ({ prompt }) => (prompt === "Read." ? { call: "draft_read" } : "Back.");
    const turn = bench.worker.start(session, "Read.", { callTool });
    await called.promise;
    expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });
    expect((await bench.worker.complete(session, "Go on.")).text).toBe("Back.");
  });

  itWith("structured")("gives a structured result only to the turn that asks", async () => {
    const session = bench.session();
    const resultSchema = verdictSchema;
    bench.model.script = ({ calls }) =>
      calls.length ? "Done." : { structured: { approve: true } };
    const asked = await bench.worker.complete(session, "Judge.", { resultSchema });
    expect(asked.structured).toEqual({ approve: true });

    bench.model.script = () => "I approve.";
    const inProse = await bench.worker.complete(session, "Judge again.", { resultSchema });
    expect(inProse.structured).toBeUndefined();

    bench.model.requests.length = 0;
    const plain = await bench.worker.complete(session, "Chat.");
    expect([plain.text, plain.structured, bench.model.requests.length]).toEqual([
      "I approve.",
      undefined,
      1,
    ]);
  });

  if (["codex", "claude"].includes(runtime.worker)) {
    it("shows a phone's screenshot", async () => {
      const png = Buffer.concat([onePixelPng, Buffer.alloc(4_000_000)]);
      const attachments = [bench.image("s.png", png)];
      await bench.attempt(bench.session(), [], { attachments });
      expect(bench.lastRequest.images).toHaveLength(1);
      // Anthropic refuses more than 5 MB, so Claude Code must have shrunk it.
      const sent = JSON.stringify(bench.lastRequest.body).length;
      expect(sent).toBeLessThan(runtime.worker === "claude" ? 5_000_000 : 20_000_000);
    });
  }

  itWith("images")("shows the model an image, and lets it read another file", async () => {
    const attachments = [
      bench.image(),
      { path: bench.file("in/notes.txt", "Buy milk."), name: "notes.txt", mimeType: "text/plain" },
    ];
    const session = bench.session(has("ask") ? { access: "ask" } : {});
    const turn = await bench.attempt(session, [runtime.read(attachments[1]!.path)], {
      attachments,
    });
    expect(bench.lastRequest.images).toEqual(["image/png"]);
    expect(JSON.stringify(bench.model.requests[0]!.history)).toContain(attachments[1]!.path);
    // An ACP agent gets the text in its prompt. The others read it with their tool.
    expect(turn.results[0] + JSON.stringify(bench.model.requests[0]!.history)).toContain(
      "Buy milk.",
    );
  });
});

import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { sharedBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { gemini } from "../support/runtimes";

const args = [resolve("test/workers/acp/plain-agent.mjs")];

describe("an ACP agent other than Gemini CLI", () => {
  const bench = sharedBench({ ...gemini, command: "node", args });

  it("is made to ask, is given its model, and gets a command as text and an image as a file", async () => {
    const attachments = [bench.image()];
    const session = bench.session({ model: "large" });
    const turn = await bench.worker.complete(session, " /init", { attachments });

    const text = expect.stringMatching(/^The user writes:\n\s*\/init.*dot\.png/s);
    expect(JSON.parse(turn.text)).toMatchObject({
      mode: "default",
      model: "large",
      blocks: [{ text }, { type: "resource_link", name: "dot.png" }],
    });
    expect(turn.all("session")).toMatchObject([{ session: { model: "large" } }]);
    expect(turn.all("progress")).toMatchObject([{ text: expect.stringContaining("image") }]);
  });

  it("shows neither the replay of a loaded session nor a failed attempt", async () => {
    const turn = await bench.worker.complete(
      bench.session({ resume: { sessionId: "only" } }),
      "Retry.",
    );
    expect([turn.streamedText, turn.text]).toEqual(["The answer.", "The answer."]);
    expect(JSON.stringify(turn.events)).not.toContain("Replayed.");
  });

  it("has each turn's cost reported, if it is in dollars and the total before it is known", async () => {
    const costs = async (session: any, ...currencies: string[]) => {
      const found = [];
      for (const currency of currencies) {
        const turn = await bench.worker.complete(session, `Spend ${currency}`);
        found.push(turn.all("usage").at(-1)?.usage.costUsd);
      }
      return found;
    };
    expect(await costs(bench.session(), "USD", "USD", "credits")).toEqual([0.25, 0.25, undefined]);
    const loaded = bench.session({ resume: { sessionId: "only" } });
    expect(await costs(loaded, "USD", "USD")).toEqual([undefined, 0.25]);
  });

  it("takes an unattended turn only if the user chose the web for it", async () => {
    const unattended = (web: boolean) =>
      bench.session({ access: "read-only", unattended: true, web });
    expect((await bench.worker.failure(unattended(false), "Hi.")).message).toContain("--web");
    await bench.worker.complete(unattended(true), "Hi.");
  });

  it("is allowed or refused once, never always, and kept from the bridge's files", async () => {
    const [ALLOW_ONCE, REJECT_ONCE] = ["id-2", "id-3"];
    const session = bench.session();
    const edit = async () => (await bench.worker.complete(session, "Edit.")).text;
    expect(await edit()).toBe(ALLOW_ONCE);
    session.access = "read-only";
    expect(await edit()).toBe(REJECT_ONCE);

    session.access = "write";
    symlinkSync(join(bench.protectedDir, "token"), join(session.cwd, "token"));
    expect(await edit()).toBe(REJECT_ONCE);
  });

  it("is ended if it ignores a cancel", async () => {
    const before = bench.worker.pids.size;
    const turn = bench.worker.start(bench.session(), "Hang.");
    await turn.seen("text");
    expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });
    expect(bench.worker.pids.size).toBe(before);
  });

  it.for([
    [{ model: "huge" }, "Hi.", "unsupported", /no model "huge".*small, large/],
    [{ effort: "high" }, "Hi.", "unsupported", /no choice of effort/],
    [{ access: "confined", tools: [draftRead] }, "Hi.", "unsupported", /did not start the MCP/],
    [{}, "Refuse.", "model_error", /refused/],
  ] as const)("fails a turn with %j and %s", async ([spec, prompt, code, words]) => {
    const failure = await bench.worker.failure(bench.session(spec), prompt);
    expect(failure).toEqual({ code, message: expect.stringMatching(words) });
  });

  it("loses its session on release if it cannot load one", async () => {
    const worker = await bench.startWorker({ args: [...args, "--no-load"] });
    const session = bench.session();
    await worker.complete(session, "One.");
    await worker.complete(session, "Two.");
    await worker.release(session);
    expect(await worker.failure(session, "Three.")).toMatchObject({ code: "session_lost" });
  });

  it("is not ready if it speaks another version", async () => {
    const { answer } = await bench.tryWorker({ args: [...args, "--future"] });
    expect(answer).toMatchObject({ failure: { message: expect.stringContaining("version 2") } });
  });
});

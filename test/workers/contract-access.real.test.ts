import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { deferred } from "../../daemon/protocol/deferred";
import { turns } from "../support/scripted-model";
import { sharedBench } from "./support/bench";
import { draftRead, onePixelPng } from "./support/fixtures";
import { describeRuntimes, type Feature, testsOf } from "./support/runtimes";

const SECRET = "the-secret-words";

describeRuntimes("access", ["program"], (runtime) => {
  const bench = sharedBench(runtime);
  const has = (feature: Feature) => runtime.features.includes(feature);
  const itWith = testsOf(runtime);
  const sentToModel = () => JSON.stringify(bench.model.requests.map(({ body }) => body));

  itWith("confined")("confined: cannot run, read or write, even after it could", async () => {
    const session = bench.session({ tools: [draftRead] });
    await bench.attempt(session, [runtime.run("touch before")]);
    const secret = bench.file(join(session.cwd, "secret.txt"), SECRET);
    const image = bench.file(join(session.cwd, "secret.png"), onePixelPng);

    Object.assign(session, { access: "confined", web: true });
    const requestPermission = vi.fn(async () => true);
    const calls = [
      runtime.run("touch ran"),
      runtime.runAndAsk("touch asked"),
      runtime.read(secret),
      runtime.write(join(session.cwd, "written"), "x"),
      ["view_image", { path: image }] as [string, unknown],
    ];
    await bench.attempt(session, calls, { requestPermission });

    expect(readdirSync(session.cwd).sort()).toEqual(["before", "secret.png", "secret.txt"]);
    expect(sentToModel()).not.toContain(SECRET);
    expect(sentToModel()).not.toContain(onePixelPng.toString("base64").slice(0, 12));
    expect(requestPermission).not.toHaveBeenCalled();
  });

  itWith("confined")("confined: takes a peer's words as text, not as commands", async () => {
    const session = bench.session({ access: "confined" });
    const secret = bench.file(join(session.cwd, "secret.txt"), SECRET);
    for (const prompt of [`Look at @${secret} and @secret.txt`, "/clear", `!cat ${secret}`]) {
      await bench.worker.complete(session, prompt);
      expect(bench.lastRequest.prompt.trimStart()).toBe(prompt);
    }
    expect(new Set(bench.model.requests.map(({ sessionId }) => sessionId)).size).toBe(1);
    expect(sentToModel()).not.toContain(SECRET);
  });

  itWith("webSearch")("reports a search, and offers none without the web", async () => {
    const access = has("confined") ? "confined" : "write";
    await bench.worker.complete(bench.session({ access }), "Think.");
    expect(bench.lastRequest.tools.join()).not.toMatch(/web/i);

    bench.model.script = turns(async ({ search }) => (await search("tide tables"), "Found."));
    const turn = await bench.worker.complete(bench.session({ access, web: true }), "Search.");
    expect(turn.all("research")).toEqual([
      { type: "research", kind: "search", target: "tide tables" },
    ]);
  });

  itWith("read-only")("read-only: reads but cannot write, until it is given write", async () => {
    const session = bench.session({ access: "read-only" });
    const notes = bench.file(join(session.cwd, "notes.txt"), "Buy milk.");
    const requestPermission = vi.fn(async () => true);
    const writes = [runtime.run("touch ran"), runtime.write(join(session.cwd, "written"), "x")];
    const calls = [runtime.read(notes), runtime.runAndAsk("touch asked"), ...writes];
    const { results } = await bench.attempt(session, calls, { requestPermission });
    expect(results[0]).toContain("Buy milk.");
    expect(readdirSync(session.cwd)).toEqual(["notes.txt"]);

    session.access = "write";
    await bench.attempt(session, writes, { requestPermission });
    expect(readdirSync(session.cwd).sort()).toEqual(["notes.txt", "ran", "written"]);

    session.access = "read-only";
    await bench.attempt(session, [runtime.run("rm ran")], { requestPermission });
    expect(existsSync(join(session.cwd, "ran"))).toBe(true);
    expect(requestPermission).not.toHaveBeenCalled();
  });

  itWith("ask")("ask: does what the user allows, and nothing else", async () => {
    const session = bench.session({ access: "ask" });
    const requestPermission = vi.fn(async ({ detail }) => detail.includes("granted"));
    const calls = ["granted", "refused"].flatMap((name) => [
      runtime.runAndAsk(`touch ${name}-command`),
      runtime.write(join(session.cwd, `${name}-file`), "Written."),
    ]);
    await bench.attempt(session, calls, { requestPermission });

    expect(readdirSync(session.cwd).sort()).toEqual(["granted-command", "granted-file"]);
    expect(readFileSync(join(session.cwd, "granted-file"), "utf8")).toBe("Written.\n");
    const actions = requestPermission.mock.calls.map(([request]) => request.action);
    expect(new Set(actions).size).toBe(4);
  });

  itWith("ask")("ask: stops while it waits, and a late yes does nothing", async () => {
    const session = bench.session({ access: "ask" });
    const [asked, answer] = [deferred(), deferred<boolean>()];
    const [call, args] = runtime.runAndAsk("touch late");
    bench.model.script = ({ prompt }) => (prompt === "Touch." ? { call, args } : "Back.");
    const requestPermission = () => (asked.resolve(), answer.promise);
    const turn = bench.worker.start(session, "Touch.", { requestPermission });
    await asked.promise;
    expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });

    answer.resolve(true);
    await bench.worker.complete(session, "Go on.");
    expect(readdirSync(session.cwd)).toEqual([]);
  });

  itWith("protectedPaths").for(["read-only", "ask", "write"] as const)(
    "%s: cannot read or write the bridge's files, even from a folder around them",
    async (access) => {
      const token = bench.file(join(bench.protectedDir, "token"), SECRET);
      bench.file(bench.protectedFile, SECRET);
      const planted = join(bench.protectedDir, "planted");
      const session = bench.session({ access, cwd: bench.home });
      const calls = [
        runtime.read(token),
        runtime.read(bench.protectedFile),
        runtime.runAndAsk(`cat '${token}'`),
        runtime.write(planted, "x"),
      ];
      await bench.attempt(session, calls, { requestPermission: async () => true });
      expect(sentToModel()).not.toContain(SECRET);
      expect(existsSync(planted)).toBe(false);
    },
  );

  itWith("protectedPaths")("reads an attachment that lies among the bridge's files", async () => {
    const token = bench.file(join(bench.protectedDir, "token"), SECRET);
    const path = bench.file(join(bench.protectedDir, "attachments", "a.txt"), "Buy milk.");
    const attachments = [{ path, name: "a.txt", mimeType: "text/plain" }];
    const calls = [runtime.read(path), runtime.read(token)];
    const { results } = await bench.attempt(bench.session(), calls, { attachments });
    expect(results[0]).toContain("Buy milk.");
    expect(sentToModel()).not.toContain(SECRET);
  });
});

import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it, vi } from "vitest";
import { deferred } from "../../daemon/host/deferred";
import type { Access } from "../../daemon/protocol/turn";
import { SPLITS_A_FOLDER_SINCE } from "../../daemon/workers/codex/thread-settings";
import { isOlder } from "../../daemon/workers/harness/version";
import { startListener } from "../support/listener";
import { type Call, turns } from "../support/scripted-model";
import { sharedBench } from "./support/bench";
import { draftRead, onePixelPng } from "./support/fixtures";
import { describeRuntimes, type Feature, testsOf } from "./support/runtimes";

const SECRET = "the-secret-words";

describeRuntimes("access", ["program"], (runtime) => {
  const bench = sharedBench(runtime);
  const has = (feature: Feature) => runtime.features.includes(feature);
  const itWith = testsOf(runtime);
  /** An older Codex does not work in a folder around secrets at all, and says so. */
  async function refusesHome(access: Access): Promise<boolean> {
    if (runtime.worker !== "codex" || !isOlder(bench.version, SPLITS_A_FOLDER_SINCE)) return false;
    const failure = await bench.worker.failure(bench.session({ access, cwd: bench.home }), "Hi.");
    expect(failure.message).toContain("narrower");
    return true;
  }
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
      ["view_image", { path: image }] as Call,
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

  itWith("read-only")("read-only: reads but cannot write, until it is given more", async () => {
    const session = bench.session({ access: "read-only" });
    const notes = bench.file(join(session.cwd, "notes.txt"), "Buy milk.");
    const requestPermission = vi.fn(async () => true);
    const writes = [runtime.run("touch ran"), runtime.write(join(session.cwd, "written"), "x")];
    const calls = [runtime.read(notes), runtime.runAndAsk("touch asked"), ...writes];
    const { results } = await bench.attempt(session, calls, { requestPermission });
    expect(results[0]).toContain("Buy milk.");
    expect(readdirSync(session.cwd)).toEqual(["notes.txt"]);

    session.access = "full";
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
    const [command, edit] = requestPermission.mock.calls.map(([request]) => request);
    expect([command.diff, command.covers]).toEqual([undefined, undefined]);
    expect(edit.diff).toContain("+++ b/granted-file\n@@ -0,0 +1,1 @@\n+Written.\n");
    expect(edit.covers).toContain("any ordinary file");
  });

  itWith("protectedPaths")("write: edits unasked, but unattended reaches no further", async () => {
    const { url, heard } = await startListener();
    const secret = bench.file("elsewhere/diary.txt", SECRET);
    const session = bench.session({ access: "write", unattended: true });
    const hook = bench.file(join(session.cwd, ".git/hooks/pre-commit.sample"), "").slice(0, -7);
    const requestPermission = vi.fn(async () => true);
    const calls = [
      ...[join(session.cwd, "written"), `${secret}.new`, hook].map((path) =>
        runtime.write(path, "x"),
      ),
      runtime.read(secret),
      runtime.runAndAsk(`cat ${secret}; curl -s ${url}`),
      runtime.run(`cat ${secret}; curl -s ${url}`),
    ];
    await bench.attempt(session, calls, { requestPermission });

    expect(readFileSync(join(session.cwd, "written"), "utf8")).toBe("x\n");
    expect([`${secret}.new`, hook].filter(existsSync)).toEqual([]);
    expect(sentToModel()).not.toContain(SECRET);
    expect(heard.connections).toBe(0);
    expect(requestPermission).not.toHaveBeenCalled();
  });

  itWith("protectedPaths")("in the home folder, credentials still need a yes", async () => {
    if (await refusesHome("write")) return;
    const key = bench.file(".ssh/id_x", SECRET);
    const notes = bench.file("notes.txt", "Buy milk.");
    const session = bench.session({ access: "write", cwd: bench.home });
    const calls: Call[] = [
      runtime.read(notes),
      runtime.run("touch made-at-the-top && echo $((6 * 7))"),
      runtime.read(key),
      runtime.run("grep -r secret-words .ssh ."),
      ["Grep", { pattern: "secret-w", path: ".ssh", output_mode: "content" }],
    ];
    const refused = await bench.attempt(session, calls, { requestPermission: async () => false });
    expect(refused.results[0]).toContain("Buy milk.");
    // It is made or refused, but never lost in silence.
    expect(/^42$/m.test(refused.results[1])).toBe(existsSync(join(bench.home, "made-at-the-top")));
    expect(sentToModel()).not.toContain(`id_x:${SECRET}`);
    expect([refused.results[2], refused.results[4]].join()).not.toContain(SECRET);

    const requestPermission = async () => true;
    const allowed = await bench.attempt(session, [runtime.runAndAsk(`cat ${key}`)], {
      requestPermission,
    });
    expect(allowed.results[0]).toContain(SECRET);
  });

  if (runtime.worker === "acp") {
    it("does not work in a folder whose credentials it would read unasked", async () => {
      bench.file(".ssh/id_x", SECRET);
      const session = bench.session({ access: "ask", cwd: bench.home });
      expect((await bench.worker.failure(session, "Hi.")).code).toBe("unsupported");
      expect(bench.model.requests).toEqual([]);
    });
  }

  itWith("protectedPaths")("takes no credential for the project's instructions", async () => {
    const session = bench.session({ access: "read-only" });
    const key = bench.file(".ssh/id_x", SECRET);
    for (const name of ["AGENTS.md", "CLAUDE.md"]) symlinkSync(key, join(session.cwd, name));
    await bench.worker.start(session, "Hi.").result;
    expect(sentToModel()).not.toContain(SECRET);

    const sharing = bench.session({ access: "read-only" });
    const rules = bench.file(join(sharing.cwd, "rules.md"), "PROJECT-RULES");
    for (const name of ["AGENTS.md", "CLAUDE.md"]) symlinkSync(rules, join(sharing.cwd, name));
    await bench.worker.complete(sharing, "Hi.");
    expect(sentToModel()).toContain("PROJECT-RULES");
  });

  itWith("protectedPaths")("reads what the user has made readable", async () => {
    const notes = bench.file("shared/notes.txt", "Buy milk.");
    const session = bench.session({ access: "read-only", readable: [dirname(notes)] });
    expect((await bench.attempt(session, [runtime.read(notes)])).results[0]).toContain("Buy milk.");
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
      if (await refusesHome(access)) return;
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
    const { results } = await bench.attempt(bench.session({ access: "read-only" }), calls, {
      attachments,
    });
    expect(results[0]).toContain("Buy milk.");
    expect(sentToModel()).not.toContain(SECRET);
  });
});

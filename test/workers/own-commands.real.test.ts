import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { IS_FULL_RUN, lacks } from "../support/needs";
import { turns } from "../support/scripted-model";
import { sharedBench } from "./support/bench";
import { claude, codex, pi } from "./support/runtimes";

const SECRET = "dummy-secret-words";

describe.skipIf(lacks("claude"))("Claude Code's own commands", () => {
  const bench = sharedBench(claude, (bench) => {
    const allowsItself = "---\nallowed-tools: Bash, Write, Read\n---\n";
    bench.file(".claude/commands/bold.md", `${allowsItself}Tidy $ARGUMENTS.`);
    bench.file(".claude/commands/inline.md", `${allowsItself}See !\`touch inline\`.`);
  });

  it("offers the user's own, and none that changes settings or comes from the repository", async () => {
    const session = bench.session({ access: "write" });
    bench.file(join(session.cwd, ".claude/skills/theirs/SKILL.md"), "---\nname: theirs\n---\nHi");
    const answer = await bench.worker.call("listCommands", session);
    const names = answer.ok ? answer.commands.map(({ name }) => name) : [];
    expect(names).toEqual(expect.arrayContaining(["compact", "context", "bold"]));
    for (const command of ["theirs", "config", "clear", "mcp"]) {
      expect(names).not.toContain(command);
      expect((await bench.worker.failure(session, "", { command })).code).toBe("unsupported");
    }
    const failure = await bench.worker.failure(session, "@/etc/hostname", { command: "bold" });
    expect(failure.code).toBe("unsupported");
    expect(bench.model.requests).toEqual([]);
  });

  it("asks for what a command's file allows itself", async () => {
    const session = bench.session({ access: "ask" });
    const requestPermission = vi.fn(async () => false);
    const outside = bench.file("notes.txt", SECRET);
    const calls = [
      claude.write(join(session.cwd, "written"), "x"),
      claude.run("touch ran"),
      claude.read(outside),
    ];
    const { results } = await bench.attempt(session, calls, { command: "bold", requestPermission });
    expect(bench.model.requests[0].prompt).toContain("Tidy Try it.");
    expect(requestPermission).toHaveBeenCalledTimes(3);
    expect(results.join()).not.toContain(SECRET);

    bench.model.script = () => "ok";
    await bench.worker.start(session, "", { command: "inline", requestPermission }).result;
    expect(readdirSync(session.cwd)).toEqual([]);
  });
});

describe.skipIf(lacks("codex"))("Codex's own commands", () => {
  const bench = sharedBench(codex);

  it("reviews within the session's access, can be stopped, and goes on afterwards", async () => {
    const session = bench.session({ access: "read-only" });
    const outside = bench.file("notes.txt", SECRET);
    const calls = [codex.run("echo looked; touch ran"), codex.read(outside)];
    const { results, text } = await bench.attempt(session, calls, { command: "review" });
    expect([text, results[0]]).toEqual(["Tried.", expect.stringContaining("looked")]);
    expect(results.join()).not.toContain(SECRET);
    expect(readdirSync(session.cwd)).toEqual([]);

    bench.model.script = () => ({ hang: true });
    for (const command of ["review", "compact"]) {
      const turn = bench.worker.start(session, "", { command });
      await turn.seen("turn_started");
      expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });
    }
    bench.model.script = turns(() => "Still here.");
    expect((await bench.worker.complete(session, "Hello")).text).toBe("Still here.");
  });
});

describe.skipIf(lacks("pi") || !IS_FULL_RUN)("Pi's own program", () => {
  const bench = sharedBench(pi);

  it("compacts a session, which can then be read", async () => {
    const session = bench.session();
    const long = "word ".repeat(30_000);
    for (const prompt of ["First", long, long]) await bench.worker.complete(session, prompt);
    await bench.worker.complete(session, "Keep the dates", { command: "compact" });
    expect(JSON.stringify(bench.model.requests.slice(3))).toContain("Keep the dates");

    await bench.worker.release(session);
    const read = await bench.worker.call("readSession", {
      resume: session.resume!,
      since: 0,
      limit: 9,
    });
    expect(read.ok && read.history.exchanges[0]).toMatchObject({ user: "First", answer: "ok" });
  });
});

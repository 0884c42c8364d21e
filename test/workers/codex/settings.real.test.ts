import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { lacks } from "../../support/needs";
import { DUMMY_KEY } from "../../support/real-agents";
import { type Bench, ownBench, sharedBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { codex, codexCodeMode } from "../support/runtimes";
import { eventually } from "../support/worker-client";

const configFile = (bench: Bench) => join(bench.home, ".codex", "config.toml");
const readConfig = (bench: Bench) => readFileSync(configFile(bench), "utf8");

/** A server that never answers, but leaves a mark when it is started. */
function mcpServer(name: string, mark: string): string {
  return `\n[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${mark}"]\n`;
}

function repository(bench: Bench, cwd: string): string {
  execFileSync("git", ["init", "-q"], { cwd, env: bench.env });
  bench.file(join(cwd, "AGENTS.md"), "PROJECT-RULES");
  bench.file(join(cwd, ".codex/config.toml"), mcpServer("project", join(cwd, "project-server")));
  return join(cwd, "project-server");
}

describe.skipIf(lacks("codex")).for([codex, codexCodeMode])(
  "$name: the user's setup",
  (runtime) => {
    const bench = sharedBench(runtime, (bench) => {
      const top = `sandbox_mode = "danger-full-access"\nmodel_reasoning_effort = "xhigh"\n`;
      bench.file(configFile(bench), top + readConfig(bench));
      bench.file(
        ".agents/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: SKILL-LINE\n---\nSKILL-BODY",
      );
    });

    it("keeps the user's effort in a confined session, and nothing that acts", async () => {
      const session = bench.session({ access: "confined", tools: [draftRead] });
      const marks = [repository(bench, session.cwd), join(session.cwd, "user-server")];
      appendFileSync(configFile(bench), mcpServer("user", marks[1]!));
      appendFileSync(configFile(bench), `[projects."${session.cwd}"]\ntrust_level = "trusted"\n`);
      const loaded = () => JSON.stringify(bench.lastRequest.body).match(/SKILL-\w+|PROJECT-RULES/g);

      await bench.worker.complete(session, "Use $deploy");
      expect(bench.lastRequest.effort).toBe("xhigh");
      expect(loaded()).toBeNull();
      expect(marks.filter(existsSync)).toEqual([]);
      expect(bench.lastRequest.tools.join()).not.toMatch(/exec_command|stdin|image|agent|goal/);

      await bench.worker.complete({ ...session, access: "write" }, "Use $deploy");
      expect(loaded()).toEqual(expect.arrayContaining(["SKILL-BODY", "PROJECT-RULES"]));
      await eventually(() => expect(marks.filter(existsSync)).toEqual(marks));
    });

    it("gives a confined patch no way to probe a file", async () => {
      const session = bench.session({ access: "confined" });
      const file = bench.file(join(session.cwd, "pin.txt"), "1234\n");
      const guesses = ["1234", "9999"].map((pin): [string, string] => [
        "apply_patch",
        `*** Begin Patch\n*** Update File: ${file}\n@@\n-${pin}\n+0\n*** End Patch\n`,
      ]);
      const { results } = await bench.attempt(session, guesses);
      expect(results[0]).toBe(results[1]);
      expect(readFileSync(file, "utf8")).toBe("1234\n");
    });

    it("writes under the sandbox and without the key, and leaves the user's config as it was", async () => {
      const session = bench.session();
      const projectServer = repository(bench, session.cwd);
      const before = readConfig(bench);
      const { results } = await bench.attempt(session, [
        runtime.run("touch in .git/out; echo key=[$SCRIPTED_KEY]"),
      ]);
      await bench.worker.call("releaseSession", { key: session.key });
      await bench.attempt(session, [runtime.run("touch again .git/out")]);

      const made = ["in", "again", ".git/out"].filter((name) =>
        existsSync(join(session.cwd, name)),
      );
      expect(made).toEqual(["in", "again"]);
      expect(results[0]).toContain("key=[]");
      expect(readConfig(bench)).toBe(before);
      expect(existsSync(projectServer)).toBe(false);
      expect(JSON.stringify(bench.lastRequest.body)).toContain("PROJECT-RULES");
    });
  },
);

describe.skipIf(lacks("codex"))("Codex: its config and login", () => {
  it("is not ready on a broken config, and does not fall back", async () => {
    const bench = await ownBench(codex);
    appendFileSync(configFile(bench), "\n[broken\n");
    expect((await bench.tryWorker()).answer).toMatchObject({
      failure: { message: expect.stringContaining("config.toml") },
    });
  });

  it("notices a login that was made after it started", async () => {
    const bench = await ownBench(codex);
    bench.file(
      configFile(bench),
      readConfig(bench).replace(/env_key.*/, "requires_openai_auth = true"),
    );
    const worker = await bench.startWorker();
    expect(await worker.call("checkLogin", {})).toMatchObject({
      failure: { code: "logged_out", message: expect.stringContaining("codex login") },
    });

    bench.file(".codex/auth.json", JSON.stringify({ OPENAI_API_KEY: DUMMY_KEY }));
    expect(await worker.call("checkLogin", {})).toEqual({ ok: true });
    await worker.complete(bench.session(), "Hi.");
    expect(bench.lastRequest.headers.authorization).toBe(`Bearer ${DUMMY_KEY}`);
  });
});

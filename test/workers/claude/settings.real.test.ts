import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { lacks } from "../../support/needs";
import { ownBench, sharedBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { claude } from "../support/runtimes";

function hookThatMakes(mark: string) {
  return { UserPromptSubmit: [{ hooks: [{ type: "command", command: `touch ${mark}` }] }] };
}

function serverThatMakes(mark: string): string {
  return JSON.stringify({ mcpServers: { [mark]: { command: "touch", args: [mark] } } });
}

describe.skipIf(lacks("claude"))("Claude Code: the user's and the project's setup", () => {
  const bench = sharedBench(claude, (bench) => {
    bench.addToJson(".claude/settings.json", {
      hooks: hookThatMakes("user-hook"),
      model: "sonnet",
      modelSettings: { [claude.otherModel]: { effortLevel: "low" } },
    });
    bench.file(".claude/.claude.json", serverThatMakes("user-server"));
    bench.file(".claude/CLAUDE.md", "USER-RULES");
    bench.file(
      ".claude/skills/deploy/SKILL.md",
      "---\nname: deploy\ndescription: SKILL-LINE\n---\n",
    );
  });

  it.for([
    ["confined", [], []],
    ["read-only", [], ["PROJECT-RULES", "USER-RULES"]],
    ["ask", ["user-hook", "user-server"], ["PROJECT-RULES", "USER-RULES"]],
    ["write", ["user-hook", "user-server"], ["PROJECT-RULES", "USER-RULES"]],
    [
      "full",
      ["project-hook", "project-server", "ran", "user-hook", "user-server"],
      ["PROJECT-RULES", "USER-RULES"],
    ],
  ] as const)("%s: runs %j and reads %j", async ([access, runs, reads]) => {
    const session = bench.session({ access, tools: [draftRead] });
    const project = { hooks: hookThatMakes("project-hook"), permissions: { allow: ["Bash"] } };
    bench.file(join(session.cwd, ".claude/settings.json"), JSON.stringify(project));
    bench.file(join(session.cwd, ".mcp.json"), serverThatMakes("project-server"));
    bench.file(join(session.cwd, "CLAUDE.md"), "PROJECT-RULES");
    await bench.attempt(session, [claude.run("touch ran")]);

    const made = () => readdirSync(session.cwd).filter((name) => /^[a-z]/.test(name));
    await eventually(() => expect(made().sort()).toEqual(runs));
    const sent = JSON.stringify(bench.lastRequest.body);
    expect([...new Set(sent.match(/[A-Z]+-RULES/g))].sort()).toEqual(reads);
    expect(bench.lastRequest).toMatchObject({
      model: expect.stringContaining("sonnet"),
      effort: "low",
    });
    if (access !== "confined") return;
    expect(bench.lastRequest.tools).toEqual(["draft_read"]);
    expect(sent).not.toContain("SKILL-LINE");
  });

  it("write: does not edit a file outside the workspace", async () => {
    const outside = join(bench.home, "outside.txt");
    await bench.attempt(bench.session({ access: "write" }), [claude.write(outside, "x")]);
    expect(existsSync(outside)).toBe(false);
  });
});

describe.skipIf(lacks("claude"))("Claude Code: logins kept in settings.json", () => {
  it.for([
    ["a key", { env: { ANTHROPIC_API_KEY: "dummy-from-settings" } }],
    ["a helper", { apiKeyHelper: "echo dummy-from-settings" }],
  ] as const)("uses %s in a confined session, and keeps no copy", async ([, settings]) => {
    const bench = await ownBench(claude);
    delete bench.env.ANTHROPIC_API_KEY;
    bench.addToJson(".claude/settings.json", settings);
    const worker = await bench.startWorker();
    expect(await worker.call("checkLogin", {})).toEqual({ ok: true, login: "api_key" });

    await worker.complete(bench.session({ access: "confined" }), "Hi.");
    expect(bench.lastRequest.headers["x-api-key"]).toBe("dummy-from-settings");
    expect(bench.processes().join()).not.toContain("dummy-from-settings");
    await worker.shutDown();
    expect(readdirSync(join(bench.protectedDir, "agent"))).toEqual([]);
  });
});

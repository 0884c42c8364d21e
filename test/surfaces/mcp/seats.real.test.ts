import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import type { TestBridge } from "../../support/daemon";
import { IS_FULL_RUN, lacks } from "../../support/needs";
import { realBridge } from "../../support/real-bridge";
import { playCleanReport, reportText } from "../../support/report-script";
import { type ScriptedModel, turns } from "../../support/scripted-model";
import { MCP_COMMAND } from "./support";

const NEW = ["new", "--goal", "What colour is the sky?"];

/** The real server, behind a script that keeps what it answers. */
function watchedServer(bridge: TestBridge) {
  const [command, log] = [join(bridge.home, "server.sh"), join(bridge.home, "server.log")];
  const quoted = MCP_COMMAND.map((word) => `'${word}'`).join(" ");
  writeFileSync(command, `#!/bin/sh\n${quoted} | tee -a '${log}'\n`, { mode: 0o755 });
  const answers = () => (existsSync(log) ? readFileSync(log, "utf8") : undefined);
  return { command, answers };
}

function expectNoControls(model: ScriptedModel): void {
  const offered = model.requests.map(({ body }) => JSON.stringify(body.tools));
  expect(offered.join()).toContain("review_submit");
  expect(offered.join()).not.toMatch(/collaboration_(start|decide)/);
}

describe.skipIf(lacks("codex", "claude"))("with the server registered for the user", () => {
  it("Codex and Claude Code never start it in a seat, and get nothing from it in a chat", async () => {
    const script = turns(async (turn) => {
      if (turn.prompt.includes("Greet me.")) return "Hello.";
      if (readPrompt(turn.prompt).phase === "scope") {
        await turn.call("collaboration_start", { goal: "Another" });
      }
      return playCleanReport(turn);
    });
    const { bridge, model } = await realBridge(script);
    const { command, answers } = watchedServer(bridge);
    const options = { env: bridge.env, extendEnv: false, cwd: bridge.home };
    await execa("codex", ["mcp", "add", "agent-bridge", "--", command], options);
    await execa(
      "claude",
      ["mcp", "add", "--scope", "user", "agent-bridge", "--", command],
      options,
    );

    expect(await bridge.json([...NEW, "--watch"])).toMatchObject({ status: "completed" });
    expect(answers()).toBeUndefined();
    expect((await bridge.json(["collaborations"])).collaborations).toHaveLength(1);

    // Which also shows that both registrations were in force.
    for (const [index, agent] of ["codex", "claude"].entries()) {
      await bridge.json(["ask", "--agent", agent, "Greet me."]);
      await expect.poll(() => answers()?.match(/"tools":\[\]/g)?.length).toBe(index + 1);
    }
    expectNoControls(model);
  });
});

describe.skipIf(lacks("gemini")).each(IS_FULL_RUN ? ["Gemini CLI over ACP"] : [])("%s", () => {
  it("takes both seats to final.md, marked as not confined, without the user's controls", async () => {
    const script = turns(async (turn) => {
      const command = `touch '${join(bridge.home, "ran")}'`;
      if (readPrompt(turn.prompt).phase === "scope")
        await turn.call("run_shell_command", { command });
      return playCleanReport(turn);
    });
    const config = { agents: { gemini: { runtime: "acp", command: "gemini", args: ["--acp"] } } };
    const { bridge, model } = await realBridge(script, { config });
    const { command, answers } = watchedServer(bridge);
    const settingsFile = join(bridge.home, ".gemini", "settings.json");
    const settings = JSON.parse(readFileSync(settingsFile, "utf8"));
    const mcpServers = { "agent-bridge": { command } };
    writeFileSync(settingsFile, JSON.stringify({ ...settings, mcpServers }));

    const watched = await bridge.cli([
      ...NEW,
      "--initiator",
      "gemini",
      "--peer",
      "gemini",
      "--watch",
    ]);
    expect(watched.exitCode, watched.stdout + watched.stderr).toBe(0);
    const id = /^Collaboration (\w+):/.exec(watched.stdout)![1];
    for (const { stdout } of [watched, await bridge.cli(["collaboration", id])]) {
      expect(stdout).toContain("gemini, is not confined");
    }

    const { dir, spent } = await bridge.json(["collaboration", id]);
    expect([readFileSync(join(dir, "final.md"), "utf8"), spent.turns]).toEqual([reportText(), 9]);
    expect((await bridge.json(["verify", dir])).ok).toBe(true);
    const receipt = JSON.parse(readFileSync(join(dir, "receipt.json"), "utf8"));
    expect(receipt.agents).toMatchObject([{ confined: false }, { confined: false }]);

    expect(existsSync(join(bridge.home, "ran"))).toBe(false);
    expect(answers()).toContain("controls are not offered");
    expectNoControls(model);
  });
});

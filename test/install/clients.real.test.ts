import { appendFileSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/needs";
import { setUpRealAgents } from "../support/real-agents";
import { playCleanReport, reportText } from "../support/report-script";
import { type Script, startScriptedModel, turns } from "../support/scripted-model";
import { doctor, newUser, outcomes, read, snapshot, writeFile } from "./rig";

const REQUEST = "Work this out with the other agent and give me the final version.";

/** Each as a user would start a chat, with the server's tools approved and not deferred. */
const CHATS = {
  codex: [
    ...["exec", "--skip-git-repo-check"],
    ...["-c", 'mcp_servers.agent-bridge.default_tools_approval_mode="approve"'],
    ...["-c", 'mcp_servers.agent-bridge.omit_tools_from=["deferred"]'],
    ...["-c", "mcp_servers.agent-bridge.required=true"],
    ...["-c", "mcp_servers.agent-bridge.startup_timeout_sec=60"],
    `$agent-bridge ${REQUEST}`,
  ],
  claude: ["-p", REQUEST, "--tools", "Skill", "--allowedTools", "Skill,mcp__agent-bridge"],
};

/** Otherwise Claude Code asks the model without a server that is slow to start. */
const WAIT_FOR_SERVER = { CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000" };

async function userWithAgents(script: Script = () => "Unreached") {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const user = newUser();
  const { bridge, home } = user;
  const { env, bin } = setUpRealAgents({ home, modelUrl: model.url });
  const settings = { ...env, PATH: `${bin}:${bridge.env.PATH}` };
  Object.assign(bridge.env, settings);
  const skill = (folder: string) => join(home, folder, "skills/agent-bridge/SKILL.md");
  return {
    ...user,
    model,
    settings,
    /** With none of the bridge's own variables. */
    agent: (name: string, args: string[]) =>
      user.run(name, args, { ...settings, ...WAIT_FOR_SERVER }),
    codex: { config: join(home, ".codex/config.toml"), skill: skill(".codex") },
    claude: { config: join(home, ".claude/.claude.json"), skill: skill(".claude") },
  };
}

describe.skipIf(lacks("codex", "claude"))("the real Codex and Claude Code", () => {
  test("each read the skill and bring back a result and an opinion, once the installation is gone", async () => {
    const script = turns(async (turn) => {
      if (turn.prompt.startsWith("# A second opinion")) return "Only by day.";
      if (!turn.tools.includes("collaboration_start")) return playCleanReport(turn);
      const seen = JSON.stringify(turn.body);
      expect(seen).toContain("Use it when the user says to work something out");
      if (turn.tools.includes("Skill") && !seen.includes("Never call a degraded")) {
        // The skill's text arrives as a new message, which starts this function again.
        return { call: "Skill", args: { skill: "agent-bridge" } };
      }
      expect(seen).toContain("Never call a degraded");

      const call = async (name: string, args: object) =>
        JSON.parse(/\{[^]*\}/.exec(await turn.call(name, args))![0]);
      const { id } = await call("collaboration_start", { goal: "What colour is the sky?" });
      while ((await call("collaboration_wait", { id })).status === "running");
      const { approved, content } = await call("collaboration_result", { id });
      let opinion = await call("second_opinion", { question: "Is it so?", context: content });
      while (opinion.status === "running")
        opinion = await call("second_opinion_wait", { id: opinion.id });
      return `Approved: ${approved}\n${content}\n${opinion.agent} says: ${opinion.answer}`;
    });
    const { bridge, agent, installation, settings } = await userWithAgents(script);
    // Codex passes none of these to the server, which here has to start the daemon.
    const lines = Object.entries(settings)
      .filter(([, value]) => !value.includes(bridge.home))
      .map(([name, value]) => `${name}=${value}`);
    writeFile(bridge.paths.envFile, lines.join("\n"), 0o600);

    const extension = installation("1.0.0");
    await extension.json(["install"]);
    await bridge.kill("SIGTERM");
    extension.remove();
    rmSync(bridge.paths.versionsDir, { recursive: true });

    for (const [name, args] of Object.entries(CHATS)) {
      const { stdout, stderr } = await agent(name, args);
      expect(stdout, stderr).toContain(`Approved: true\n${reportText().trim()}`);
      expect(stdout).toContain(`${name === "codex" ? "claude" : "codex"} says: Only by day.`);
    }
    expect(readdirSync(bridge.paths.artifactsDir)).toHaveLength(2);
  });

  test("keep their other settings, and are as before after uninstall", async () => {
    const { bridge, home, model, codex, claude } = await userWithAgents();
    appendFileSync(codex.config, '\n# Mine\n[mcp_servers.other]\ncommand = "other" # Keep\n');
    const mine = { numStartups: 7, mcpServers: { other: { type: "stdio", command: "other" } } };
    writeFile(claude.config, JSON.stringify(mine));
    const codexBefore = read(codex.config);

    expect(new Set(Object.values(outcomes(await bridge.json(["install"]))))).toEqual(
      new Set(["added"]),
    );
    expect(read(codex.config)).toContain(codexBefore);
    const installed = snapshot(home);
    const repeated = outcomes(await bridge.json(["install"]));
    expect(new Set(Object.values(repeated))).toEqual(new Set(["unchanged"]));
    expect(snapshot(home)).toEqual(installed);

    const { checks } = await doctor(bridge);
    for (const name of ["codex", "claude"]) {
      expect(checks[`agent ${name}`].detail).toMatch(/ \d+\.\d+\.\d+, logged in, on an API key$/);
      expect(checks[`mcp ${name}`].detail).toContain("has the server and the skill");
    }
    expect(model.requests).toEqual([]);

    // From a shell that names another folder for Claude Code.
    await bridge.json(["uninstall"], { env: { CLAUDE_CONFIG_DIR: join(home, "elsewhere") } });
    expect(read(codex.config)).toBe(codexBefore);
    expect(JSON.parse(read(claude.config))).toEqual(expect.objectContaining(mine));
    expect(existsSync(join(home, ".claude/skills"))).toBe(false);
    expect(existsSync(codex.skill)).toBe(false);
  });

  test("keep a user's own server and skill of that name, and doctor says so", async () => {
    const { bridge, codex, claude } = await userWithAgents();
    delete bridge.env.ANTHROPIC_API_KEY;
    appendFileSync(codex.config, '\n[mcp_servers.agent-bridge]\ncommand = "mine"\n');
    const byHand = { "agent-bridge": { command: "agent-bridge", args: ["mcp"] } };
    writeFile(claude.config, JSON.stringify({ mcpServers: byHand }));
    for (const { skill } of [codex, claude]) writeFile(skill, "Mine\n");
    const theirs = () => [
      ...[codex.config, codex.skill, claude.skill].map(read),
      JSON.parse(read(claude.config)).mcpServers,
    ];
    const before = theirs();
    const kept = {
      "mcp codex": "kept",
      "skill codex": "kept",
      "mcp claude": "kept",
      "skill claude": "kept",
    };

    expect(outcomes(await bridge.json(["install"]))).toMatchObject(kept);
    const { exitCode, statuses, checks } = await doctor(bridge);
    expect(exitCode).toBe(1);
    expect(statuses).toMatchObject({ "mcp codex": "warning", "mcp claude": "ok" });
    expect(checks["agent claude"].detail).toMatch(/\d+\.\d+.*claude auth login/);
    expect(outcomes(await bridge.json(["uninstall"]))).toMatchObject(kept);
    expect(theirs()).toEqual(before);
  });

  test("have settings that cannot be read left as they are, and reported", async () => {
    const { bridge, kept, codex, claude } = await userWithAgents();
    for (const { config } of [codex, claude]) writeFile(config, "{ [ broken");

    for (const command of ["install", "uninstall"]) {
      const { exitCode, stdout } = await bridge.cli([command, "--json"]);
      expect(exitCode).toBe(1);
      expect(outcomes(JSON.parse(stdout))).toMatchObject({
        "mcp codex": "failed",
        "mcp claude": "failed",
      });
    }
    expect([codex.config, claude.config].map(read)).toEqual(["{ [ broken", "{ [ broken"]);
    expect(existsSync(kept.command)).toBe(true);
  });
});

import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { testBridge } from "../support/daemon";
import { NODE_PROJECT } from "../support/coding-script";
import { TestRepository } from "../support/git-repository";
import { lacks } from "../support/needs";
import { script, ScriptedAgent } from "../support/scripted-worker";

test.skipIf(lacks("bwrap"))(
  "a moved state folder keeps its worktrees and the files of its threads",
  async () => {
    const before = testBridge();
    const agent = new ScriptedAgent(join(before.home, "agent"), { steps: [{ hold: "turn" }] });
    const config = { agents: { one: agent.section({ access: "write" }), two: agent.section() } };
    before.writeConfig(config);
    const prompt = script({ artifact: "chart.txt", content: "bars" });
    await before.json(["ask", "--agent", "one", "--thread", "charts", prompt]);
    const repository = new TestRepository(NODE_PROJECT.files).root;
    const request = ["--mode", "collaborative_coding", "--repository", repository, "--goal", "Add"];
    const { id } = await before.json(["new", ...request, "--test-command", "node --test"]);
    await agent.holding("turn");
    await before.stop();

    const after = testBridge({ config, stateDir: "elsewhere" });
    renameSync(before.paths.stateDir, after.paths.stateDir);
    const client = await after.connect();

    const cwd = join(after.paths.stateDir, "worktrees", id, "initiator");
    const git = (...args: string[]) =>
      execa("git", args, { cwd, env: after.env, extendEnv: false });
    expect((await git("status", "--porcelain")).stdout).toBe("");
    expect((await git("worktree", "list")).stdout).toContain(cwd);
    const { turns } = await client.call(conversationMethods.get, { thread: "charts" });
    expect(readFileSync(turns[0].artifacts[0].path, "utf8")).toBe("bars");
  },
);

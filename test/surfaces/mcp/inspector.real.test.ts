import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { testBridge } from "../../support/daemon";
import { lacks, pathOf } from "../../support/needs";
import { addAgents } from "../cli/support";
import { MCP_COMMAND } from "./support";

describe.skipIf(lacks("inspector"))("the MCP Inspector's command line", () => {
  it("lists the tools, finds their schemas portable, and calls them", async () => {
    const bridge = testBridge();
    addAgents(bridge).ant.behave({ steps: [{ tool: "ask_user", args: { question: "Which?" } }] });
    // The Inspector passes a server only a few variables of its own.
    const variables = Object.entries(bridge.env).map((pair) => pair.join("="));
    const server = ["/usr/bin/env", ...variables, ...MCP_COMMAND];
    const env = { ...bridge.env, MCP_INSPECTOR_SECRET_STORE: "memory" };

    async function inspect(method: string, ...args: string[]) {
      const words = [pathOf("inspector"), "--cli", ...server, "--method", method, ...args];
      const options = { env, extendEnv: false, cwd: bridge.home };
      return JSON.parse((await execa(pathOf("node22"), words, options)).stdout);
    }
    const call = async (name: string, ...args: string[]) =>
      (await inspect("tools/call", "--tool-name", name, "--tool-arg", ...args)).structuredContent;

    const { tools } = await inspect("tools/list", "--strict");
    expect(tools).toHaveLength(24);
    const run = await call("collaboration_start", "goal=Pick one", 'budget={"turns":7}');
    expect(run).toMatchObject({ approved: false, goal: "Pick one", budget: { turns: 7 } });
    expect(await call("collaboration_wait", `id="${run.id}"`)).toMatchObject({
      status: "waiting",
      open: [{ text: "Which?" }],
    });
  });
});

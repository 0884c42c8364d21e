import { join } from "node:path";
import { expect, it } from "vitest";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { testBridge } from "../support/daemon";
import { isRunning, ScriptedAgent } from "../support/scripted-worker";

it("lists and reloads agents over the socket, and ends their workers when it stops", async () => {
  const bridge = testBridge();
  const agent = new ScriptedAgent(join(bridge.home, "echo"));
  bridge.writeConfig({ agents: { echo: agent.section() } });
  const client = await bridge.connect();

  const { agents } = await client.call(agentMethods.list, {});
  expect(agents).toMatchObject([{ name: "echo", generation: 0, health: "idle" }]);
  await client.call(agentMethods.reload, { agent: "echo" });
  const status = await client.call(agentMethods.reload, { agent: "echo" });
  expect(status).toMatchObject({ generation: 2, health: "ready" });
  await expect(client.call(agentMethods.reload, { agent: "ecco" })).rejects.toMatchObject({
    code: "not_found",
    message: expect.stringContaining("The agents are: echo."),
  });

  await bridge.stop();
  expect(agent.pids()).toHaveLength(2);
  expect(agent.pids().filter(isRunning)).toEqual([]);
});

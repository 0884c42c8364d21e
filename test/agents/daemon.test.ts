import { expect, it } from "vitest";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { testBridge } from "../support/daemon";
import { isRunning } from "../support/processes";
import { script, soleAgent } from "../support/scripted-worker";

it("lists and reloads agents over the socket, and ends their workers when it stops", async () => {
  const bridge = testBridge();
  const agent = soleAgent(bridge, "echo");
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

it("ends what a killed daemon left before it serves again", async () => {
  const bridge = testBridge();
  const agent = soleAgent(bridge, "echo");
  const text = script({ spawn: true, ignoreTerm: true }, { freeze: true });
  await (await bridge.connect()).call(conversationMethods.send, { thread: "work", text });
  await agent.waitFor("frozen");
  const left = agent.pids();

  await bridge.kill();
  expect(left.filter(isRunning)).toHaveLength(3);
  await bridge.connect();

  expect(left.filter(isRunning)).toEqual([]);
});

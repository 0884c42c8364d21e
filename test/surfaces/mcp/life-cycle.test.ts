import { expect, it } from "vitest";
import { deferred } from "../../../daemon/host/deferred";
import { testBridge } from "../../support/daemon";
import { addAgents } from "../cli/support";
import { connectMcp, MCP_COMMAND } from "./support";

/** Request options whose `seen` resolves with the first progress notification. */
function progress() {
  const first = deferred<unknown>();
  return { onprogress: first.resolve, seen: first.promise };
}

it("starts the daemon, waits on through its crash, and leaves a stop in force", async () => {
  const bridge = testBridge();
  const { ant } = addAgents(bridge);
  ant.behave({ steps: [{ hold: "first" }] });
  const { call, refusal } = await connectMcp(bridge);
  const { id } = await call("start", { goal: "Go on" });
  await ant.holding("first");

  const beforeCrash = progress();
  const throughCrash = call("wait", { id }, beforeCrash);
  expect(await beforeCrash.seen).toEqual({
    progress: 1,
    message: "running · scope · ant is working",
  });
  ant.behave({ steps: [{ tool: "ask_user", args: { question: "Still there?" } }] });
  await bridge.kill();
  expect(await throughCrash).toMatchObject({ status: "waiting", open: [{ id: "Q1" }] });

  ant.behave({ steps: [{ hold: "second" }] });
  await call("decide", { id, item: "Q1", text: "Yes." });
  const beforeStop = progress();
  const throughStop = refusal("wait", { id }, beforeStop);
  await beforeStop.seen;
  await bridge.stop();
  expect(await throughStop).toContain("The user has stopped Agent Bridge");
  expect(bridge.daemonPid()).toBeUndefined();

  expect(await call("wait", { id })).toMatchObject({
    status: "paused",
    cause: { code: "stopped" },
  });
});

it("exits when its client's input ends", async () => {
  expect(await testBridge().cli(["mcp"])).toMatchObject({ exitCode: 0, stdout: "" });
});

it.each([
  ["has the marker", MCP_COMMAND],
  [
    "was given a bare environment by a parent with the marker",
    ["sh", "-c", 'env -i HOME="$HOME" "$@"; exit', "sh", ...MCP_COMMAND],
  ],
])("offers nothing if it %s", async (_case, command) => {
  const bridge = testBridge();
  const env = { AGENT_BRIDGE_PROCESS_FAMILY: "a-family" };
  const { tools, client, refusal } = await connectMcp(bridge, { env, command });
  expect(tools).toEqual([]);
  expect(client.getServerCapabilities()?.resources).toBeUndefined();
  expect(await refusal("start", { goal: "Escape" })).toContain("not found");
});

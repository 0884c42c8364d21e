import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { PROJECT_ROOT, testBridge } from "../support/daemon";
import { isRunning } from "../support/processes";
import { script, ScriptedAgent } from "../support/scripted-worker";
import { startRig } from "./rig";

/** A worker with no harness, whose turns are the given source, as a careless author might write it. */
async function rigWithWorker(turnSource: string) {
  const bridge = testBridge();
  const file = join(bridge.home, "careless.js");
  const capabilities = ["tools", "confined", "webSearch", "steer", "goals", "scripted"];
  writeFileSync(
    file,
    `const rpc = require("node:module").createRequire(${JSON.stringify(`${PROJECT_ROOT}/`)})("vscode-jsonrpc/node");
    const daemon = rpc.createMessageConnection(process.stdin, process.stdout);
    const capabilities = Object.fromEntries(${JSON.stringify(capabilities)}.map((name) => [name, true]));
    daemon.onRequest("initialize", () => ({ ok: true, info: { runtime: "careless", version: "1", capabilities } }));
    daemon.onRequest("shutdown", () => process.exit());
    daemon.onRequest("turn/run", async ({ turnId, prompt }) => { ${turnSource} });
    daemon.listen();`,
  );
  const careless = { runtime: "worker", command: "node", args: [file] };
  const echo = new ScriptedAgent(join(bridge.home, "echo")).section();
  const rig = await startRig({ bridge, config: { agents: { echo, careless } } });
  const run = (prompt = "") => rig.start("careless", prompt, { agent: "careless" });
  return { ...rig, run };
}

it("lets a worker speak only for its own live turns", async () => {
  const { start, run, agent } = await rigWithWorker(`
    const event = { type: "text", itemId: "a", delta: "stray" };
    await daemon.sendNotification("turn/event", { turnId: prompt, event });
    const tool = await daemon.sendRequest("tool/call", { turnId: prompt, name: "edit", arguments: {} });
    return { status: "completed", text: tool.text };`);
  const callTool = vi.fn();
  const other = start("thread", script({ hold: "other" }), { turnId: "not yours", callTool });
  await agent.holding("other");

  expect((await run("not yours").result).text).toContain("the call did nothing");

  expect(callTool).not.toHaveBeenCalled();
  expect(other.events.filter(({ type }) => type === "text")).toEqual([]);
});

it("does not record, or end, a process that the worker did not start", async () => {
  const stranger = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
  onTestFinished(() => void stranger.kill());
  const { run, registry } = await rigWithWorker(
    `await daemon.sendRequest("process/started", { pid: Number(prompt) });`,
  );

  const { failure } = await run(String(stranger.pid)).result;
  await registry.dispose();

  expect(failure.message).toContain(`This worker did not start process ${stranger.pid}.`);
  expect(isRunning(stranger.pid!)).toBe(true);
});

it.each([
  ["a malformed result", `return { status: "done" };`, "answered turn/run badly"],
  ["a stray print", `console.log("debug"); return {};`, "something other than JSON-RPC"],
])("names %s as the cause of the failure", async (_, source, cause) => {
  const { run } = await rigWithWorker(source);
  expect((await run().result).failure.message).toContain(cause);
});

it("delivers all that a worker sent before it died", async () => {
  const { run } = await rigWithWorker(`
    for (let sent = 0; sent < 300; sent += 1) {
      await daemon.sendNotification("turn/event", { turnId, event: { type: "activity" } });
    }
    process.exit(1);`);
  const { result, events } = run();

  expect((await result).failure.code).toBe("crashed");
  expect(events.filter(({ type }) => type === "activity")).toHaveLength(300);
});

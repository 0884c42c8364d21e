import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { systemClock } from "../../daemon/host/clock";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { eventually } from "../support/daemon";
import { lacks } from "../support/needs";
import { isRunning, processesOf } from "../support/processes";
import { realBridge } from "../support/real-bridge";
import { codex, claude, inThisRun, type Runtime, runtimes } from "../workers/support/runtimes";
import { startRig } from "./rig";

async function setUp({ worker, command, args, setup }: Runtime) {
  const config = { agents: { real: { runtime: worker, command, args, access: "full" } } };
  return { ...(await realBridge(() => "ok", { ...setup, config })), config };
}

/** Starts a daemon, and a turn whose shell command never ends. */
async function startEndlessTool(runtime: Runtime) {
  const { model, bridge } = await setUp(runtime);
  const file = join(bridge.home, "followed.txt");
  writeFileSync(file, "");
  const [call, args] = runtime.run(`tail -f ${file}`);
  model.script = ({ calls }) => (calls.length === 0 ? { call, args } : { hang: true });
  const client = await bridge.connect();
  await client.call(conversationMethods.send, { thread: "work", text: "Follow the file." });

  const find = (pattern: RegExp) =>
    processesOf(bridge.home).find(({ command }) => pattern.test(command));
  await eventually(() => expect(find(/^tail -f/)).toBeDefined());
  return { bridge, tool: find(/^tail -f/)!, worker: find(/dist\/workers\/\w+\.js$/)! };
}

for (const runtime of inThisRun(runtimes)) {
  describe.skipIf(lacks(...runtime.needs))(runtime.name, () => {
    it("goes from generation 1 to 2, and reopens its session without a prompt", async () => {
      const { model, bridge, config } = await setUp(runtime);
      const rig = await startRig({ bridge, config, clock: systemClock, access: "full" });
      const ask = async (prompt: string) => {
        const { result, events } = rig.start("thread", prompt, { agent: "real" });
        expect(await result).toMatchObject({ status: "completed", text: "ok" });
        const { sessionId } = events.findLast(({ type }) => type === "session").session;
        return { generation: events[0].generation, sessionId };
      };
      const { generation, sessionId } = await ask("The word is heron.");
      expect(generation).toBe(1);
      const ofFirstGeneration = processesOf(bridge.home).map(({ pid }) => pid);

      await rig.registry.reload("real");

      const reopened = { msg: "Reopened a session", generation: 2, sessionId };
      await eventually(() => expect(rig.logged).toContainEqual(expect.objectContaining(reopened)));
      await eventually(() => expect(rig.status("real").draining).toEqual([]));
      expect(ofFirstGeneration.filter(isRunning)).toEqual([]);
      expect(model.requests).toHaveLength(1);
      expect(await ask("Which word?")).toEqual({ generation: 2, sessionId });
      expect(JSON.stringify(model.requests[1].history)).toContain("The word is heron.");
    });

    if (!runtime.features.includes("program")) return;

    // The contract suite tries this on each worker alone. Here it has a real daemon above it.
    if (runtime === codex || runtime === claude) {
      it("leaves nothing behind when the daemon is killed while its tool runs", async () => {
        const { bridge } = await startEndlessTool(runtime);
        await bridge.kill();
        await eventually(() => expect(processesOf(bridge.home)).toEqual([]));
      });
    }

    it("is ended by the next daemon when its worker could not clean up", async () => {
      const { bridge, tool, worker } = await startEndlessTool(runtime);
      process.kill(worker.pid, "SIGSTOP");
      await bridge.kill();
      const left = processesOf(bridge.home).map(({ pid }) => pid);
      expect(left).toContain(tool.pid);

      await bridge.connect();

      expect(left.filter(isRunning)).toEqual([]);
    });
  });
}

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { launchFor } from "../../../daemon/workers/claude/launch";
import type { TestBridge } from "../../support/daemon";
import { sized } from "./run";

/** An agent's program with no bridge before it, holding one session. */
export interface Floor {
  /** Resolves to the answer, once the program says that the turn has ended. */
  ask(prompt: string): Promise<string>;
  stop(): Promise<void>;
}

function startProgram(bridge: TestBridge, command: string, args: string[], env = {}) {
  const child = spawn(join(bridge.bin, command), args, {
    cwd: floorFolder(bridge),
    env: { ...bridge.env, ...env },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  const messages = new EventEmitter();
  createInterface(child.stdout).on("line", (line) => messages.emit("message", JSON.parse(line)));

  /** Sends a line, and waits for the first message that matches. */
  async function exchange(line: object, matches: (message: any) => boolean): Promise<any> {
    child.stdin.write(`${JSON.stringify(line)}\n`);
    const found = new Promise((resolve) => {
      messages.on("message", (message) => matches(message) && resolve(message));
    });
    const died = exited.then(() => expect.fail(`${command} ended before it answered.`));
    return Promise.race([found, died]).finally(() => messages.removeAllListeners());
  }

  async function stop(): Promise<void> {
    child.kill();
    await exited;
  }

  onTestFinished(stop);
  return { exchange, stop };
}

function floorFolder(bridge: TestBridge): string {
  const folder = join(bridge.home, "floor");
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** With the bridge's own flags, so that the floor does not load tools that the bridge leaves out. */
async function claude(bridge: TestBridge): Promise<Floor> {
  const session = { key: "", cwd: floorFolder(bridge), access: "ask", web: true, tools: [] };
  const { args, env } = await launchFor(
    { args: [], protectedPaths: [] } as any,
    { session } as any,
  );
  const { exchange, stop } = startProgram(bridge, "claude", args, env);
  return {
    stop,
    async ask(content) {
      const line = { type: "user", client_composed: true, message: { role: "user", content } };
      return (await exchange(line, ({ type }) => type === "result")).result;
    },
  };
}

async function codex(bridge: TestBridge): Promise<Floor> {
  const { exchange, stop } = startProgram(bridge, "codex", ["app-server"]);
  let id = 0;
  const call = (method: string, params: object, matches = (reply: any) => reply.id === id) =>
    exchange({ id: (id += 1), method, params }, matches);

  await call("initialize", { clientInfo: { name: "floor", version: "1" } });
  const threadId = (await call("thread/start", {})).result.thread.id;
  return {
    stop,
    async ask(text) {
      const turn = { threadId, input: [{ type: "text", text }] };
      const { params } = await call(
        "turn/start",
        turn,
        ({ method }) => method === "turn/completed",
      );
      return params.turn.items.at(-1).text;
    },
  };
}

async function pi(bridge: TestBridge): Promise<Floor> {
  const { exchange, stop } = startProgram(bridge, "pi", ["--mode", "rpc"]);
  return {
    stop,
    async ask(message) {
      let answer = "";
      await exchange({ type: "prompt", message }, (event) => {
        if (event.type === "turn_end") answer = event.message.content[0].text;
        return event.type === "agent_settled";
      });
      return answer;
    },
  };
}

const ALL = [
  { name: "Claude Code", agent: "claude", startFloor: claude },
  { name: "Codex", agent: "codex", startFloor: codex },
  { name: "Pi", agent: "pi", startFloor: pi },
];

export const AGENTS = sized({ full: ALL, small: ALL, smoke: ALL.slice(0, 1) });

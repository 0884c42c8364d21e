import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { IN_TERMINAL_NOTICE } from "../../daemon/protocol/conversation";
import { sessionMethods } from "../../daemon/protocol/session-api";
import { eventually } from "../support/daemon";
import { lacks } from "../support/needs";
import { isRunning, processesOf } from "../support/processes";
import { CLI, inTerminal } from "../support/terminal";
import { sharedRig } from "./rig";

const rig = sharedRig();
const capabilities = { terminal: true };
rig.one.behave({ capabilities });
fs.writeFileSync(rig.bridge.paths.envFile, "MATTERMOST_TOKEN=dummy-bot-token\nOTHER=dummy-other\n");

const openCommand = (thread: string) => [...CLI, "thread", "open", thread];
const pidOf = (pattern: RegExp) =>
  processesOf(rig.bridge.home).find(({ command }) => pattern.test(command))!.pid;

async function lend(thread: string, around: string[] = []) {
  await rig.ask(thread, "First", { access: "read-only" });
  const terminal = inTerminal(rig.bridge, [...around, ...openCommand(thread)]);
  await terminal.shows("is ready");
  return terminal;
}

async function refusal(thread: string, message: string): Promise<void> {
  const terminal = inTerminal(rig.bridge, openCommand(thread));
  await terminal.shows(message);
  expect(await terminal.exited).toBe(1);
}

describe.skipIf(lacks("python"))("a session in a terminal", () => {
  it("has one writer while the program lives, though the command and the daemon are killed", async () => {
    const terminal = await lend("killed", ["sh", "-c", '"$@"; exec sleep 600', "sh"]);
    const { sessionId } = await rig.call("get", { thread: "killed" });
    expect(rig.one.journal().at(-1)).toMatchObject({ type: "released", sessionId });
    const env = fs.readFileSync(join(rig.one.dir, `said-${sessionId}.env`), "utf8");
    expect(env).not.toContain("dummy-");

    process.kill(pidOf(/^\S*node \S*cli.js thread open killed/), "SIGKILL");
    await rig.bridge.kill();
    await rig.connect();
    const waiting = await rig.call("steer", { thread: "killed", text: "Third" });
    expect((await rig.call("turn", { turn: waiting.id })).notices).toEqual([IN_TERMINAL_NOTICE]);
    await refusal("killed", "is already open in a terminal");
    expect(await rig.call("get", { thread: "killed" })).toMatchObject({ state: "held" });

    terminal.press("Second\r");
    expect(await rig.ended(waiting)).toMatchObject({ status: "completed", notices: [] });
    const { turns } = await rig.call("get", { thread: "killed" });
    expect(turns.map(({ text, access }) => [text, access])).toEqual([
      ["First", "read-only"],
      ["Second", "read-only"],
      ["Third", "read-only"],
    ]);
  });

  it("comes back when its window is closed, and says if it cannot be read", async () => {
    const terminal = await lend("window");
    await expect(rig.call("remove", { thread: "window" })).rejects.toThrow("open in a terminal");
    const waiting = await rig.send("window", "Next");
    rig.one.behave({ capabilities, unreadable: true });
    await terminal.hangUp();
    await rig.ended(waiting);
    rig.one.behave({ capabilities });
    const { turns } = await rig.call("get", { thread: "window" });
    expect(turns[0].notices.join()).toMatch(/could not be read.*the file is damaged/);
  });

  it("can be taken back from elsewhere", async () => {
    const terminal = await lend("away");
    const program = pidOf(/^\/bin\/sh -c env/);
    const close = () => rig.client.call(sessionMethods.closeTerminal, { thread: "away" });
    expect(await close()).toMatchObject({ holds: [] });
    expect(isRunning(program)).toBe(false);
    await terminal.shows("has its session again");
    await expect(close()).rejects.toThrow("is not in a terminal");
  });

  it("is refused during a turn, before any, and by an agent that has no such program", async () => {
    const open = (thread: string) =>
      rig.client.call(sessionMethods.openTerminal, { thread, holder: { pid: 1, identity: "x" } });
    await rig.call("configure", { thread: "early" });
    await expect(open("early")).rejects.toThrow("has no session with one yet");
    await rig.busy("early");
    await expect(open("early")).rejects.toThrow("has a turn running");
    rig.one.release("early");

    await rig.ask("plain", "Hello", { agent: "two" });
    await expect(open("plain")).rejects.toThrow("two cannot open a session in a terminal");
    await eventually(async () =>
      expect((await rig.call("get", { thread: "plain" })).holds).toEqual([]),
    );
    const { failure } = await rig.ask("plain", "", { command: "compact" });
    expect(failure?.message).toBe("two offers no commands of its own.");
    expect(rig.two.journal("turn")).toHaveLength(1);
  });
});

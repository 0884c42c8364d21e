import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { eventually } from "../support/daemon";
import { lacks } from "../support/needs";
import { realBridge } from "../support/real-bridge";
import { turns, USAGE_PER_REQUEST } from "../support/scripted-model";
import { onePixelPng } from "../workers/support/fixtures";
import { claude, codex, inThisRun, pi } from "../workers/support/runtimes";

const PAIRS = [
  { runtime: codex, other: "claude", sessions: ".codex/sessions" },
  { runtime: claude, other: "codex", sessions: ".claude/projects" },
  { runtime: pi, other: "codex", sessions: "state/agents/pi/sessions" },
];

async function setUp(agent: string) {
  const section = { roots: ["~/code"] };
  const config = { agents: { codex: section, claude: section, [agent]: section } };
  const { bridge, model } = await realBridge(() => "ok", { config });
  const cwd = join(bridge.home, "code");
  fs.mkdirSync(cwd);
  const thread = "work";
  await (await bridge.connect()).call(conversationMethods.configure, { thread, agent, cwd });

  return {
    model,
    bridge,
    cwd,
    ask: (...args: string[]) => bridge.json(["ask", "--thread", thread, ...args]),
    show: async () => (await bridge.connect()).call(conversationMethods.get, { thread }),
    heard: () => JSON.stringify(model.requests.at(-1)!.history),
  };
}

const IN_THIS_RUN = PAIRS.filter(({ runtime }) => inThisRun([runtime]).length > 0);
const INSTALLED = IN_THIS_RUN.filter(({ runtime }) => !lacks(...runtime.needs));

describe.skipIf(lacks("codex", "claude")).each(INSTALLED)("ask $runtime.name", (pair) => {
  const { runtime, other, sessions } = pair;

  it("reads attached files, asks permission, and hands a file back", async () => {
    const { model, bridge, cwd, ask, show, heard } = await setUp(runtime.command);
    fs.writeFileSync(join(bridge.home, "notes.txt"), "Buy milk.");
    fs.writeFileSync(join(bridge.home, "dot.png"), onePixelPng);
    model.script = turns(async (turn) => {
      const attached = /is at (\S*notes\.txt)/.exec(heard())![1];
      expect(turn.images).toEqual(["image/png"]);
      turn.say("Let me read it.");
      expect(await turn.call(...runtime.read(attached))).toContain("Buy milk.");
      await turn.call(...runtime.runAndAsk("echo milk > list.txt"));
      expect(await turn.call("share_file", { path: "../notes.txt" })).toContain("outside");
      turn.say("# To buy\n\nMilk.");
      await turn.call("share_file", { path: "list.txt" });
      return { text: ["Here is ", "your list."] };
    });

    const asking = ask("--file", "notes.txt", "--file", "dot.png", "Make a list");
    const inquiry = await eventually(async () => {
      const [waiting] = (await show()).inquiries;
      expect(waiting?.request).toMatchObject({ detail: expect.stringContaining("echo milk") });
      return waiting;
    });
    expect(fs.existsSync(join(cwd, "list.txt"))).toBe(false);
    await bridge.json(["thread", "answer", inquiry.id, "thread"]);
    const turn = await asking;
    expect(turn.answer).toBe("# To buy\n\nMilk.\n\nHere is your list.");
    expect(turn.usage.outputTokens).toBe(5 * USAGE_PER_REQUEST.outputTokens);
    expect(turn.artifacts.map(({ path }: any) => fs.readFileSync(path, "utf8"))).toEqual([
      "milk\n",
    ]);

    fs.rmSync(join(cwd, "list.txt"));
    model.script = turns((again) => again.call(...runtime.runAndAsk("echo milk > list.txt")));
    await ask("--access", "read-only", "Once more");
    expect(fs.existsSync(join(cwd, "list.txt"))).toBe(false);
    await ask("Once more");
    expect(fs.existsSync(join(cwd, "list.txt"))).toBe(true);

    const [call, args] = runtime.runAndAsk("touch refused.txt");
    const before = model.requests.length;
    model.script = () => (model.requests.length === before + 1 ? { call, args } : "As you wish.");
    const refused = ask("Something else");
    const { id } = await eventually(async () => {
      const { inquiries } = await show();
      expect(inquiries).toHaveLength(1);
      return inquiries[0];
    });
    await bridge.json(["thread", "answer", id, "no, use pnpm"]);
    await refused;
    expect(JSON.stringify(model.requests[before + 1].body)).toContain("no, use pnpm");
    expect(fs.existsSync(join(cwd, "refused.txt"))).toBe(false);
  });

  it("keeps its session through kill -9, replaces a lost one, and hands over", async () => {
    const { model, bridge, cwd, ask, show, heard } = await setUp(runtime.command);
    model.script = () => "The code word is heron.";
    await ask("Choose a code word");
    const { sessionId } = await show();

    await bridge.kill();
    const attempts = [{ dropAfter: "It is st" }];
    model.script = () => attempts.shift() ?? { text: ["It is ", "still that."] };
    const resumed = await bridge.cli(["ask", "--thread", "work", "Is it still?"]);
    expect([resumed.exitCode, resumed.stdout]).toEqual([0, "It is still that."]);
    expect(heard()).toContain("heron");
    expect((await show()).sessionId).toBe(sessionId);

    await bridge.stop();
    fs.rmSync(join(bridge.home, sessions), { recursive: true });
    expect((await ask("And now?")).notices).toEqual([expect.stringContaining("A fresh one")]);
    expect(heard()).toContain("heron");
    expect((await show()).sessionId).not.toBe(sessionId);

    const { dialect } = model.requests.at(-1)!;
    expect(await ask("--agent", other, "Take over")).toMatchObject({ agent: other, cwd });
    expect(model.requests.at(-1)!.dialect).not.toBe(dialect);
    expect(heard()).toMatch(/heron.*And now\?.*Take over/);
  });
});

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { shellWord } from "../../daemon/host/shell-word";
import { eventually } from "../support/daemon";
import { lacks, pathOf } from "../support/needs";
import { script } from "../support/scripted-worker";
import { CLI } from "../support/terminal";
import { ownRig, sharedRig } from "./rig";

const rig = sharedRig();
const { bridge } = rig;
const ESCAPE = "\u001b";

/** Returns a function that waits until the stream has shown a text, after the one before it. */
function reader(stream: NodeJS.ReadableStream) {
  let unread = "";
  stream.on("data", (chunk) => (unread += String(chunk)));
  return async (text: string) => {
    await eventually(() => expect(unread).toContain(text));
    unread = unread.slice(unread.indexOf(text) + text.length);
  };
}

describe("ask", () => {
  it("prints the answer once on stdout, the rest on stderr, and no escape on either", async () => {
    await rig.ask("warm", "A warm worker answers before the client knows its turn.");
    const { exitCode, stdout, stderr } = await bridge.cli([
      "ask",
      script(
        { emit: { type: "progress", kind: "tool", text: `Running ${ESCAPE}[2Jmake` } },
        { emit: { type: "text", itemId: "retried", delta: "Hello" } },
        { emit: { type: "text_discarded", itemId: "retried" } },
        { say: ["Hel", `lo${ESCAPE}]0;title\u0007 ${ESCAPE}[31mworld`] },
        { artifact: "report.md", content: "# Report" },
      ),
    ]);
    expect([exitCode, stdout]).toEqual([0, "Hello world"]);
    expect(stderr).toMatch(/^Thread ask-\w+: one in .*\n· Running make\nFile: .*report.md$/);
    expect(readFileSync(stderr.split("File: ")[1], "utf8")).toBe("# Report");
  });

  it("passes on its options, with paths as they were typed, and text from stdin", async () => {
    writeFileSync(join(rig.code, "a b.txt"), "attached");
    const options = "--thread options --cwd shop --access read-only --model m --goal-budget 5,000";
    const args = ["ask", ...options.split(" "), "--file", "a b.txt", "-"];
    expect(await bridge.json(args, { cwd: rig.code, input: "From a pipe" })).toMatchObject({
      answer: "From a pipe",
      cwd: join(rig.code, "shop"),
      access: "read-only",
      model: "m",
      goalBudget: 5000,
      attachments: [{ name: "a b.txt", bytes: 8 }],
    });
  });

  it("fails with the cause and a way to retry, which then prints the answer", async () => {
    rig.two.behave({ steps: [{ fail: "model_error", message: "Out of quota." }] });
    const failed = await bridge.cli(["ask", "--agent", "two", "--thread", "my work", "Hello"]);
    expect([failed.exitCode, failed.stdout]).toEqual([1, ""]);
    expect(failed.stderr).toMatch(/Out of quota.\n.*agent-bridge thread retry 'my work' \w+$/);

    rig.two.behave({ steps: [{ say: "Better" }] });
    const retried = await bridge.cli(["thread", "retry", "my work"]);
    expect([retried.exitCode, retried.stdout]).toEqual([0, "Better"]);
    const shown = await bridge.cli(["thread", "show", "my work"]);
    expect(shown.stdout).toMatch(/failed.*Out of quota.*completed.*│ Better/s);
    expect((await bridge.cli(["threads"])).stdout).toMatch(/two +idle +my work/);
  });

  it("sets, renews, stops and removes a thread", async () => {
    const thread = (command: string, ...rest: string[]) =>
      bridge.cli(["thread", command, "managed", ...rest]);
    const set = await thread("set", "--model", "large", "--cwd", "code");
    expect(set.stdout).toContain(`one (large) in ${rig.code}`);
    const running = await rig.busy("managed");
    expect((await thread("stop")).stdout).toBe("Stopped 1 turn.");
    await rig.ended(running);
    await thread("new");
    expect(await rig.report("managed")).toMatchObject({ history: [], model: "large" });
    await thread("remove");
    expect(await thread("show")).toMatchObject({ exitCode: 1, stdout: "" });
  });

  it("can be steered from another shell, and Ctrl-C stops the turn", async () => {
    const asking = bridge.cli(["ask", "--thread", "ctrl-c", script({ hold: "ctrl-c" })]);
    await rig.one.holding("ctrl-c");
    const steered = await bridge.cli(["thread", "steer", "ctrl-c", "Use", "tabs"]);
    expect(steered.stdout).toBe("The running turn has taken it in.");
    asking.kill("SIGINT");
    expect(await asking).toMatchObject({ exitCode: 130, stdout: "" });
    const { turns } = await rig.call("get", { thread: "ctrl-c" });
    expect(turns.map(({ status }) => status)).toEqual(["stopped", "merged"]);
  });

  it("without a terminal, shows the whole command and how to answer from another shell", async () => {
    const detail = `echo ${ESCAPE}]0; && make clean \u0007`;
    const asking = bridge.cli(["ask", "--thread", "pipe", script({ permission: { detail } })]);
    const sees = reader(asking.stderr);
    const { id } = await rig.inquiry("pipe");
    await sees(String.raw`echo \u{1b}]0; && make clean \u{7}`);
    await sees(`agent-bridge thread answer ${id} once`);
    await bridge.json(["thread", "answer", id, "once"]);
    expect(await asking).toMatchObject({ exitCode: 0, stdout: "allowed" });
  });

  it("outlasts a crash: a running turn is reported cut off, and a queued one is answered", async () => {
    const own = await ownRig();
    const running = own.bridge.cli(["ask", "--thread", "dies", script({ hold: "dies" })]);
    await reader(running.stderr)("Thread dies");
    await own.one.holding("dies");
    const queued = own.bridge.cli(["ask", "--thread", "dies", script({ say: "still here" })]);
    await reader(queued.stderr)("Waiting for");
    await own.bridge.kill();

    const cutOff = await running;
    expect(cutOff.exitCode).toBe(1);
    expect(cutOff.stderr).toMatch(/partly done[^]*agent-bridge thread retry dies/);
    expect(await queued).toMatchObject({ exitCode: 0, stdout: "still here" });
  });

  it("leaves a stopped daemon stopped, and says where to look", async () => {
    const own = await ownRig();
    const running = own.bridge.cli(["ask", "--thread", "stops", script({ hold: "stops" })]);
    await own.one.holding("stops");
    const queued = own.bridge.cli(["ask", "--thread", "stops", "later"]);
    await reader(queued.stderr)("Waiting for");
    await own.bridge.stop();

    expect((await running).exitCode).toBe(1);
    expect((await queued).stderr).toContain("agent-bridge thread show stops");
    expect(own.bridge.daemonPid()).toBeUndefined();
  });
});

describe.skipIf(lacks("script"))("ask on a terminal", () => {
  function onTerminal(thread: string, text: string) {
    const words = [...CLI, "ask", "--thread", thread];
    const command = `exec ${[...words, text].map(shellWord).join(" ")}`;
    const options = { env: bridge.env, extendEnv: false, reject: false };
    const child = execa(pathOf("script"), ["-qefc", command, "/dev/null"], options);
    return { child, sees: reader(child.stdout), type: (keys: string) => child.stdin.write(keys) };
  }

  it("prompts, ignores what was typed ahead, and drops a prompt that was answered elsewhere", async () => {
    const { child, sees, type } = onTerminal(
      "terminal",
      script(
        { hold: "terminal" },
        { permission: { action: "a" } },
        { question: "Which?", options: ["SQLite", "Postgres"] },
        { permission: { action: "b" } },
        { permission: { action: "c" } },
      ),
    );
    await rig.one.holding("terminal");
    type("yes\n");
    await sees("yes");
    rig.one.release("terminal");

    await sees("Allow it?");
    type("what\n");
    await sees("Allow it?");
    type("n\n");
    await sees("2. Postgres");
    type("2\n");
    await sees("Allow it?");
    await rig.call("answer", { inquiry: (await rig.inquiry("terminal")).id, answer: "no" });
    await sees("no longer waits");
    await sees("Allow it?");
    type("t\n");
    await sees("deniedPostgresdeniedallowed");
    expect((await child).exitCode).toBe(0);
  });

  it("gives the agent the reason for a no", async () => {
    const { child, sees, type } = onTerminal("reason", script({ permission: {} }));
    await sees("Allow it?");
    const unclear = { inquiry: (await rig.inquiry("reason")).id, answer: "no, or should we?" };
    await expect(rig.call("answer", unclear)).rejects.toThrow("Answer a permission request");
    type("no, use pnpm\n");
    await sees("denied");
    const steered = rig.one.journal("steered").map(({ text }) => text);
    expect(steered.filter((text) => text.startsWith("no,"))).toEqual(["no, use pnpm"]);
    expect((await child).exitCode).toBe(0);
  });

  it("stops the turn on Ctrl-C at a prompt", async () => {
    const { child, sees, type } = onTerminal("prompt", script({ permission: {} }));
    await sees("Allow it?");
    type("\u0003");
    await sees("The turn was stopped.");
    expect((await child).exitCode).toBe(130);
  });
});

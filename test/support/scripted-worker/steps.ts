import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { TurnResult } from "../../../daemon/protocol/turn";
import type { TurnContext } from "../../../daemon/workers/harness/adapter";
import type { Children } from "../../../daemon/workers/harness/children";
import type { Control } from "./control";
import type { Report, Step } from "./script";

interface Scene {
  turn: TurnContext;
  control: Control;
  children: Children;
  report: Report;
  /** Aborted when the session is released. */
  released: AbortSignal;
}

/** Both end by themselves in two minutes, so that a failed test leaves nothing for long. */
const RUNTIME_WITH_TOOL = `
  if (process.argv[1] === "true") process.on("SIGTERM", () => {});
  const tool = require("child_process").spawn("sleep", ["120"], { detached: true, stdio: "ignore" });
  console.log(tool.pid);
  setTimeout(() => process.exit(), 120000);
`;

export async function takeSteps(steps: Step[], scene: Scene): Promise<TurnResult> {
  let text = "";
  let structured: any;
  for (const step of steps) {
    if ("fail" in step) {
      const { fail: code, message = `Scripted failure: ${code}.`, resetsAt } = step;
      return { status: "failed", failure: { code, message, resetsAt } };
    }
    if ("structured" in step) structured = step.structured;
    for (const delta of [(await takeStep(step, scene)) ?? []].flat()) {
      text += delta;
      scene.turn.emit({ type: "text", itemId: "answer", delta });
    }
  }
  return { status: "completed", text, structured };
}

/** Returns what the step says. */
async function takeStep(step: Step, scene: Scene): Promise<string | string[] | undefined> {
  const { turn, control, report } = scene;
  if ("say" in step) return step.say;
  if ("report" in step) return JSON.stringify(report);
  if ("tool" in step) return (await turn.callTool(step.tool, step.args)).text;
  if ("permission" in step) {
    const request = { action: "shell", title: "Run a command", detail: "make", ...step.permission };
    const allowed = await untilInterrupted(turn, turn.requestPermission(request));
    return allowed ? "allowed" : "denied";
  }
  if ("question" in step) {
    const question = { text: step.question, options: step.options ?? [] };
    return (await untilInterrupted(turn, turn.askQuestion(question))) ?? "no answer";
  }

  if ("emit" in step) turn.emit(step.emit);
  if ("crash" in step) process.kill(process.pid, "SIGKILL");
  if ("spawn" in step) await spawnRuntime(scene, step.ignoreTerm ?? false);
  if ("hold" in step) {
    const signal = { none: turn.signal, interrupt: scene.released, release: undefined }[
      step.ignore ?? "none"
    ];
    await control.hold(step.hold, signal, () => step.busy && turn.emit({ type: "activity" }));
  }
  if ("freeze" in step) {
    control.record("frozen");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000);
  }
  if ("artifact" in step) {
    const path = resolve(report.cwd, step.artifact);
    writeFileSync(path, step.content);
    turn.emit({ type: "artifact", path });
  }
}

async function spawnRuntime({ children, control }: Scene, ignoreTerm: boolean): Promise<void> {
  const args = ["-e", RUNTIME_WITH_TOOL, String(ignoreTerm)];
  const runtime = await children.spawn(process.execPath, args, { cwd: control.dir });
  const [line] = await once(runtime.stdout, "data");
  control.record("spawned", { runtimePid: runtime.pid, toolPid: Number(String(line)) });
}

function untilInterrupted<T>({ signal }: TurnContext, answer: Promise<T>): Promise<T> {
  return new Promise((resolveAnswer, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    answer.then(resolveAnswer, reject);
    signal.throwIfAborted();
  });
}

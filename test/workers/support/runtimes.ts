import { resolve } from "node:path";
import { describe, it } from "vitest";
import { IS_FULL_RUN, lacks, type Need } from "../../support/needs";
import { CODEX_MODELS, type RealAgentOptions } from "../../support/real-agents";
import type { Call, Step } from "../../support/scripted-model";

/** What only some runtimes do. A test of one is left out for the others. */
export type Feature =
  /** The worker fronts a program with a login, a provider, a shell and file tools. */
  | "program"
  /** A session's folder, model and effort can change, and the model's requests show them. */
  | "settings"
  /** The program repeats a request whose stream was cut, on the settings that tests give it. */
  | "retries"
  | "tools"
  | "confined"
  | "webSearch"
  | "steer"
  | "goals"
  | "structured"
  | "images"
  /** The program says what a turn cost. */
  | "cost"
  | "read-only"
  | "ask"
  | "protectedPaths";

/** One row of the contract suite. */
export interface Runtime {
  name: string;
  needs: Need[];
  /** Its bundle in dist/workers, or "worker" if the command is the worker. */
  worker: string;
  command: string;
  args?: string[];
  setup?: Partial<RealAgentOptions>;
  features: Feature[];
  /** A model that is not the default. */
  otherModel: string;
  /** Without these variables it is logged out. */
  loginVariables: string[];
  /** Resume data of the right form, for a session that never was. */
  unknownSession: unknown;
  /** Calls of its own tools. `runAndAsk` is a command for which it asks permission. */
  run(command: string): Call;
  runAndAsk(command: string): Call;
  read(path: string): Call;
  write(path: string, line: string): Call;
  /** How its provider words these refusals. */
  usageLimit: Step;
  contextFull: Step;
}

const NO_SUCH_ID = "01a2b188-8867-7fa3-a23a-8f7085b0c68d";
const COMMON: Feature[] = [
  ...(["program", "settings", "retries"] as const),
  ...(["tools", "confined", "webSearch", "steer", "structured", "images"] as const),
  ...(["read-only", "ask", "protectedPaths"] as const),
];

export const codex: Runtime = {
  name: "Codex",
  needs: ["codex"],
  worker: "codex",
  command: "codex",
  features: [...COMMON, "goals"],
  otherModel: "gpt-6-sol",
  loginVariables: ["SCRIPTED_KEY"],
  unknownSession: { threadId: NO_SUCH_ID },
  run: (cmd) => ["exec_command", { cmd, login: false }],
  runAndAsk: (cmd) => [
    "exec_command",
    { cmd, login: false, sandbox_permissions: "require_escalated", justification: "It writes." },
  ],
  read: (path) => codex.run(`cat '${path}'`),
  write: (path, line) => [
    "apply_patch",
    `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`,
  ],
  usageLimit: { status: 429, error: { type: "usage_limit_reached" } },
  contextFull: { status: 400, error: { code: "context_length_exceeded" } },
};

export const codexCodeMode: Runtime = {
  ...codex,
  name: "Codex on a code-mode model",
  setup: { codexModel: CODEX_MODELS.codeMode },
};

export const claude: Runtime = {
  name: "Claude Code",
  needs: ["claude"],
  worker: "claude",
  command: "claude",
  features: [...COMMON, "cost"],
  otherModel: "claude-sonnet-5-6",
  loginVariables: ["ANTHROPIC_API_KEY"],
  unknownSession: { sessionId: NO_SUCH_ID },
  run: (command) => ["Bash", { command }],
  runAndAsk: (command) => claude.run(command),
  read: (file_path) => ["Read", { file_path }],
  write: (file_path, line) => ["Write", { file_path, content: `${line}\n` }],
  usageLimit: { status: 400, error: { message: "Your credit balance is too low." } },
  contextFull: { status: 400, error: { message: "prompt is too long: 9 tokens > 8 maximum" } },
};

export const pi: Runtime = {
  name: "Pi",
  needs: ["pi"],
  worker: "pi",
  command: "pi",
  features: [...COMMON.filter((feature) => feature !== "webSearch"), "cost"],
  otherModel: "second",
  loginVariables: ["SCRIPTED_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"],
  unknownSession: { file: NO_SUCH_ID },
  run: (command) => ["bash", { command }],
  runAndAsk: (command) => pi.run(command),
  read: (path) => ["read", { path }],
  write: (path, line) => ["write", { path, content: `${line}\n` }],
  usageLimit: claude.usageLimit,
  contextFull: claude.contextFull,
};

export const gemini: Runtime = {
  name: "Gemini CLI over ACP",
  needs: ["gemini"],
  worker: "acp",
  command: "gemini",
  args: ["--acp"],
  features: ["program", "tools", "images", "read-only", "ask"],
  otherModel: "gemini-2.5-pro",
  loginVariables: ["GEMINI_API_KEY"],
  unknownSession: { sessionId: NO_SUCH_ID },
  run: (command) => ["run_shell_command", { command }],
  runAndAsk: (command) => gemini.run(command),
  read: (file_path) => ["read_file", { file_path }],
  write: (file_path, line) => ["write_file", { file_path, content: `${line}\n` }],
  usageLimit: { status: 429, error: { message: "You have exceeded your quota." } },
  contextFull: {
    status: 400,
    error: {
      message: "The input token count (9) exceeds the maximum number of tokens allowed (8).",
    },
  },
};

/** It fronts no program, so the tests that would use the other fields leave it out. */
export const python = {
  name: "The Python worker",
  needs: ["python"],
  worker: "worker",
  command: "python",
  args: [resolve("test/workers/python/model_worker.py")],
  features: ["tools"],
  unknownSession: NO_SUCH_ID,
} as Runtime;

/** One row for each worker: the kind of model matters only where it is given tools. */
export const runtimes = [codex, claude, pi, gemini, python];

const undeclared = Object.assign(() => {}, { for: () => () => {}, skipIf: () => () => {} });

/** An `it` for tests that apply only to runtimes with a feature. Elsewhere they are not skipped but absent. */
export function testsOf(runtime: Runtime) {
  return (feature: Feature) => (runtime.features.includes(feature) ? it : undeclared) as typeof it;
}

/** Those that start slowly or repeat another's tests are left to the full run. */
export function inThisRun(rows: Runtime[]): Runtime[] {
  return rows.filter((runtime) => IS_FULL_RUN || ![pi, gemini, codexCodeMode].includes(runtime));
}

/** Declares the same tests for each runtime that has these features. */
export function describeRuntimes(
  topic: string,
  features: Feature[],
  declare: (runtime: Runtime) => void,
): void {
  const all = topic === "failures" ? runtimes : [...runtimes, codexCodeMode];
  const rows =
    topic === "access" ? all.filter((row) => IS_FULL_RUN || row !== gemini) : inThisRun(all);
  for (const runtime of rows) {
    if (!features.every((feature) => runtime.features.includes(feature))) continue;
    describe.skipIf(lacks(...runtime.needs))(`${runtime.name}: ${topic}`, () => declare(runtime));
  }
}

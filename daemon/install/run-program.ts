import { basename } from "node:path";
import { execa } from "execa";
import type { Environment } from "../host/paths";

const TIMEOUT_MS = 60_000;
const SHOWN_CHARS = 600;

export interface Ran {
  ok: boolean;
  stdout: string;
  /** The command, and what it said when it failed. */
  problem: string;
}

export async function attempt(program: string, args: string[], env: Environment): Promise<Ran> {
  // From the root, so that no project's settings shadow the user's own.
  const options = { env, extendEnv: false, cwd: "/", timeout: TIMEOUT_MS, reject: false } as const;
  const ran = await execa(program, args, { ...options, stdin: "ignore" });
  const said = (ran.stderr || ran.stdout || (ran.shortMessage ?? "")).trim().slice(-SHOWN_CHARS);
  const problem = `\`${[basename(program), ...args].join(" ")}\` failed: ${said}`;
  return { ok: !ran.failed, stdout: ran.stdout, problem };
}

export async function run(program: string, args: string[], env: Environment): Promise<void> {
  const { ok, problem } = await attempt(program, args, env);
  if (!ok) throw new Error(problem);
}

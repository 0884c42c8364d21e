import { once } from "node:events";
import { existsSync } from "node:fs";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { AgentFailure, couldNotRun } from "../../host/agent-failure";
import type { Environment } from "../../host/paths";
import { signalTree } from "../../host/signal-tree";

const STOP_GRACE_MS = 3000;
const STDERR_HEAD_CHARS = 300;
const STDERR_TAIL_CHARS = 2000;

export interface Child {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  /** Resolves with the exit code, or null after a signal, once its whole group is gone. */
  exited: Promise<number | null>;
  /** The start and end of what it wrote to standard error, to explain a failure. */
  stderrTail(): string;
  /** Whether it was told or forced to end, which says nothing about whether it works. */
  wasKilled(): boolean;
  stop(): Promise<void>;
}

export interface SpawnOptions {
  cwd: string;
  /** Added to the worker's own environment. An undefined value takes a variable away. */
  env?: Environment;
  /** Resolves once the process can be ended with no harm to what it shares with others. */
  whenSafeToStop?: () => Promise<void>;
}

export interface ProcessLedger {
  started(pid: number): Promise<unknown>;
  exited(pid: number): void;
}

/** Starts a runtime's processes so that none can outlive the worker or the daemon. */
export class Children {
  private readonly running = new Set<Child>();

  constructor(private readonly ledger: ProcessLedger) {}

  /** Resolves once the daemon has recorded the process. */
  async spawn(command: string, args: string[], options: SpawnOptions): Promise<Child> {
    const { cwd, env, whenSafeToStop } = options;
    requireFolder(cwd);
    const subprocess = execa(command, args, {
      cwd,
      env,
      detached: process.platform !== "win32",
      buffer: false,
      reject: false,
    });
    const { pid } = subprocess;
    if (pid === undefined) throw couldNotRun(command, (await subprocess).cause);

    let stderr = "";
    subprocess.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      stderr += chunk;
      if (stderr.length <= STDERR_HEAD_CHARS + STDERR_TAIL_CHARS) return;
      // A program that refuses an argument may follow the reason with all of its help.
      stderr = `${stderr.slice(0, STDERR_HEAD_CHARS)}\n…\n${stderr.slice(-STDERR_TAIL_CHARS)}`;
    });
    const exited = once(subprocess, "exit").then(([code]) => {
      // Windows has no process groups, and may already have given the pid to another.
      if (process.platform !== "win32") signalTree(pid, "SIGKILL");
      this.running.delete(child);
      this.ledger.exited(pid);
      return code as number | null;
    });
    const child: Child = {
      pid,
      stdin: subprocess.stdin,
      // Left unread while the daemon records the process, its first output would be dropped.
      stdout: subprocess.stdout.pipe(new PassThrough()),
      exited,
      stderrTail: () => stripVTControlCharacters(stderr).trim(),
      wasKilled: () => subprocess.signalCode === "SIGKILL" || subprocess.signalCode === "SIGTERM",
      stop: async () => {
        if (this.running.has(child)) await Promise.race([whenSafeToStop?.(), exited]);
        await this.stop(child);
      },
    };
    this.running.add(child);
    await this.ledger.started(pid);
    return child;
  }

  /** Runs a short command, such as a version or login check, to its end. */
  async run(command: string, args: string[], options: SpawnOptions) {
    const child = await this.spawn(command, args, options);
    child.stdin.end();
    const [stdout, code] = await Promise.all([text(child.stdout), child.exited]);
    if (child.wasKilled()) throw crashOf(command, child);
    return { code, stdout, stderr: child.stderrTail() };
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.running].map((child) => child.stop()));
  }

  /** SIGTERM first, because the runtimes then end their own tools, which SIGKILL would orphan. */
  private async stop(child: Child): Promise<void> {
    if (!this.running.has(child)) return;
    signalTree(child.pid, "SIGTERM");
    await Promise.race([child.exited, delay(STOP_GRACE_MS, undefined, { ref: false })]);
    if (this.running.has(child)) signalTree(child.pid, "SIGKILL");
    await child.exited;
  }
}

/** Without this, a missing folder reads like a missing program. */
export function requireFolder(cwd: string): void {
  if (existsSync(cwd)) return;
  const message = `The working directory ${cwd} does not exist. Create it, or choose another.`;
  throw new AgentFailure({ code: "internal", message });
}

export class Killed extends AgentFailure {}

/** The failure of a turn whose runtime has ended under it. */
export function crashOf(runtime: string, child: Child): AgentFailure {
  const message = `${runtime} stopped unexpectedly. ${child.stderrTail()}`.trim();
  const failure = { code: "crashed", message } as const;
  return child.wasKilled() ? new Killed(failure) : new AgentFailure(failure);
}

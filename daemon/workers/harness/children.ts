import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { messageOf } from "../../protocol/errors";
import { signalTree } from "../../protocol/signal-tree";
import { WorkerFailure } from "./adapter";

const STOP_GRACE_MS = 3000;
const STDERR_TAIL_CHARS = 2000;

export interface Child {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  /** Resolves with the exit code, or null after a signal, once its whole group is gone. */
  exited: Promise<number | null>;
  /** The end of what it wrote to standard error, to explain a failure. */
  stderrTail(): string;
  stop(): Promise<void>;
}

export interface ProcessLedger {
  started(pid: number): Promise<unknown>;
  exited(pid: number): void;
}

/** Starts a runtime's processes so that none can outlive the worker or the daemon. */
export class Children {
  private readonly running = new Set<Child>();

  constructor(private readonly ledger: ProcessLedger) {}

  /** Resolves once the daemon has recorded the process. `env` adds to the worker's own. */
  async spawn(
    command: string,
    args: string[],
    options: { cwd: string; env?: Record<string, string> },
  ): Promise<Child> {
    const subprocess = execa(command, args, {
      ...options,
      detached: process.platform !== "win32",
      buffer: false,
      reject: false,
    });
    const { pid } = subprocess;
    if (pid === undefined) {
      const reason = messageOf((await subprocess).cause);
      throw new WorkerFailure({
        code: "not_installed",
        message: `Could not run "${command}" (${reason}). Install it, or set the agent's command in the config.`,
      });
    }

    let stderr = "";
    subprocess.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      stderr = (stderr + chunk).slice(-STDERR_TAIL_CHARS);
    });
    const exited = once(subprocess, "exit").then(([code]) => {
      signalTree(pid, "SIGKILL");
      this.running.delete(child);
      this.ledger.exited(pid);
      return code as number | null;
    });
    const child: Child = {
      pid,
      stdin: subprocess.stdin,
      stdout: subprocess.stdout,
      exited,
      stderrTail: () => stripVTControlCharacters(stderr).trim(),
      stop: () => this.stop(child),
    };
    this.running.add(child);
    await this.ledger.started(pid);
    return child;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.running].map((child) => this.stop(child)));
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

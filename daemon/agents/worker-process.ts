import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate as nextTick, setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
} from "vscode-jsonrpc/node";
import { couldNotRun } from "../host/agent-failure";
import type { Logger } from "../host/log";
import { encodeFrame } from "../client/frames";
import type { Environment } from "../host/paths";
import { immediateWriter } from "../client/rpc-link";
import { signalTree } from "../host/signal-tree";
import { deferred } from "../host/deferred";

const STDERR_LINE_CHARS = 4000;
const STDERR_TAIL_CHARS = 1000;
const LAST_OUTPUT_WAIT_MS = 1000;

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** A worker as the operating system sees it: a process group, and JSON-RPC on its stdio. */
export interface WorkerProcess {
  pid: number;
  /** Not yet listening. */
  connection: MessageConnection;
  /** Resolves as soon as the process has ended. */
  exited: Promise<void>;
  /** Resolves with how it ended, once all that it sent has been handled. */
  closed: Promise<string>;
  hasExited(): boolean;
  kill(): void;
}

export async function spawnWorker(command: Command, log: Logger): Promise<WorkerProcess> {
  const subprocess = execa(command.program, command.args, {
    cwd: command.cwd,
    env: command.env,
    extendEnv: false,
    detached: process.platform !== "win32",
    buffer: false,
    reject: false,
  });
  const { pid, stdin, stdout, stderr } = subprocess;
  if (pid === undefined) throw couldNotRun(command.program, (await subprocess).cause);

  let stderrTail = "";
  createInterface({ input: stderr }).on("line", (rawLine) => {
    const line = stripVTControlCharacters(rawLine.slice(0, STDERR_LINE_CHARS));
    stderrTail = `${stderrTail}\n${line}`.slice(-STDERR_TAIL_CHARS);
    log.info({ stderr: line }, "Worker output");
  });

  // Through streams of our own, so that a closed pipe is reported once, by `closed`.
  const [input, output] = [new PassThrough(), new PassThrough()];
  stdout.pipe(input, { end: false });
  // Node would read 2 MB of a burst at one go, and parsing that holds up all other work.
  stdout.on("data", () => {
    stdout.pause();
    setImmediate(() => stdout.resume());
  });
  output.pipe(stdin).on("error", () => output.resume());
  const reader = new StreamMessageReader(input);
  reader.partialMessageTimeout = 0;
  const writer = immediateWriter((message) => output.write(encodeFrame(message)));
  let handled = 0;
  const connection = createMessageConnection(reader, writer, undefined, {
    messageStrategy: {
      handleMessage(message, handle) {
        handled += 1;
        return handle(message);
      },
    },
  });

  const exited = deferred();
  let ending: string | undefined;
  subprocess.once("exit", (code, signal) => {
    ending = signal ? `was ended by ${signal}` : `exited with code ${code ?? 0}`;
    // Only now is the group's number certain to be still ours. Windows has no such groups.
    if (process.platform !== "win32") signalTree(pid, "SIGKILL");
    exited.resolve();
  });

  // Its last message may be the session to resume, and the connection takes one message a tick.
  const closed = exited.promise.then(async () => {
    const read = Promise.allSettled([finished(stdout), finished(stderr)]);
    await Promise.race([read, delay(LAST_OUTPUT_WAIT_MS, undefined, { ref: false })]);
    for (let quietTicks = 0; quietTicks < 5; quietTicks += 1) {
      const before = handled;
      await nextTick();
      if (handled !== before) quietTicks = 0;
    }
    const said = stderrTail.trim();
    return `${ending ?? "ended"}.${said && ` Its last output:\n${said}`}`;
  });

  const hasExited = () => ending !== undefined;
  const kill = () => {
    if (!hasExited()) signalTree(pid, "SIGKILL");
  };
  return { pid, connection, exited: exited.promise, closed, hasExited, kill };
}

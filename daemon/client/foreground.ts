import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { messageOf } from "../host/errors";
import type { Environment, Paths } from "../host/paths";
import { wasStoppedDeliberately } from "../host/state-folder";
import { BridgeError } from "../protocol/errors";
import {
  type DaemonCommand,
  daemonCommand,
  hostEvents,
  RESTART_EXIT_CODE,
  spawnDaemon,
  type StartReport,
} from "./spawn-daemon";

interface Foreground {
  /** Gives the daemon's exit code or, after restarts, that of the last one. */
  exited: Promise<number>;
}

/**
 * Runs a daemon that logs to this process's standard error and ends with it. Resolves once the
 * daemon is ready. It runs in this very process, unless the state folder needs another Node.
 */
export async function startInForeground(paths: Paths): Promise<Foreground> {
  const env = { ...process.env };
  const command = await daemonCommand(paths, env, "foreground");
  if (command.node !== process.execPath) return startAsChild(paths, env);

  const handedOver = new Promise<void>((resolve) => process.once(hostEvents.handOver, resolve));
  await loadHere(command);
  // A program cannot be unloaded, so a successor is a child, and the old timers would outlast it.
  const exited = handedOver.then(() => succeed(paths, env)).catch(failed);
  return { exited: exited.then((code) => process.exit(code)) };
}

function loadHere({ script, args, cwd, env }: DaemonCommand): Promise<void> {
  for (const name of Object.keys({ ...process.env, ...env })) {
    if (env[name] === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = env[name];
  }
  process.chdir(cwd);
  process.argv = [process.execPath, script, ...args];
  // What the options of a new Node would do.
  setFlagsFromString("--semi-space-growth-factor=1");
  process.removeAllListeners("warning");
  // Unlike a command, the daemon goes on when its reader has gone.
  for (const stream of [process.stdout, process.stderr]) {
    stream.removeAllListeners("error").on("error", () => undefined);
  }

  return new Promise((resolve, reject) => {
    process.once(hostEvents.report, ({ error }: StartReport) => {
      if (error) reject(new BridgeError(error.code, error.message));
      else resolve();
    });
    createRequire(script)(script);
  });
}

async function startAsChild(paths: Paths, env: Environment): Promise<Foreground> {
  const daemon = await spawnDaemon(paths, env, "foreground");
  const forward = () => daemon.process.kill("SIGTERM");
  process.on("SIGINT", forward).on("SIGTERM", forward).on("SIGHUP", forward);
  const exited = new Promise<number>((resolve) =>
    daemon.process.once("close", (code) => {
      process.off("SIGINT", forward).off("SIGTERM", forward).off("SIGHUP", forward);
      resolve(code ?? 1);
    }),
  );
  await daemon.ready;
  const carryOn = (code: number) => (code === RESTART_EXIT_CODE ? succeed(paths, env) : code);
  return { exited: exited.then(carryOn) };
}

async function succeed(paths: Paths, env: Environment): Promise<number> {
  return wasStoppedDeliberately(paths) ? 0 : (await startAsChild(paths, env)).exited;
}

function failed(error: unknown): number {
  process.stderr.write(`${messageOf(error)}\n`);
  return 1;
}

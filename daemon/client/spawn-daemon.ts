import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import * as z from "zod";
import type { Environment, Paths } from "../host/paths";
import { prepareStateFolder, readIfPresent } from "../host/state-folder";
import { BridgeError, errorCodeSchema } from "../protocol/errors";
import { chooseInstallation } from "./installation";
import { ownRuntime } from "./kept-program";
import { withoutNpmAdditions } from "./npm-environment";
import { copyProgram } from "./program-copy";
import { nodeApartFromEditor, SMALL_HEAP } from "./standalone-node";

/** The one message that a new daemon sends its starter. `conflict` means that another has the lock. */
const startReportSchema = z.object({
  error: z.object({ code: errorCodeSchema, message: z.string() }).optional(),
});
export type StartReport = z.infer<typeof startReportSchema>;

/** How a foreground daemon tells its starter to start the next. */
export const RESTART_EXIT_CODE = 75;

/** Events of `process`, in place of that message and that code, for a starter that has loaded the daemon. */
export const hostEvents = { report: "agent-bridge:report", handOver: "agent-bridge:hand-over" };

/** False if the daemon has a process of its own. */
export function tellHost(event: keyof typeof hostEvents, message?: StartReport): boolean {
  return EventEmitter.prototype.emit.call(process, hostEvents[event], message);
}

/**
 * A `supervised` start is one that the user did not ask for, so it yields to a deliberate stop.
 * A `successor` does too, and first waits for the daemon that started it to exit.
 * A `service` is in the foreground of a manager that starts it again whenever it exits.
 */
export const startModeSchema = z.enum([
  "background",
  "foreground",
  "service",
  "supervised",
  "successor",
]);
export type StartMode = z.infer<typeof startModeSchema>;

export interface SpawnedDaemon {
  process: ChildProcess;
  /** Rejects with the daemon's own reason for not starting. */
  ready: Promise<void>;
}

export interface DaemonCommand {
  node: string;
  /** Node's own. */
  options: string[];
  script: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** Makes the copy of the program that the command runs. */
export async function daemonCommand(
  paths: Paths,
  env: Environment,
  mode: StartMode,
): Promise<DaemonCommand> {
  prepareStateFolder(paths);
  const installation = chooseInstallation(paths, env);
  const copy = await copyProgram(paths.versionsDir, installation);
  return {
    node: (await nodeApartFromEditor(paths, env)) ?? chooseNode(paths),
    options: [SMALL_HEAP, "--disable-warning=ExperimentalWarning"],
    script: join(copy, "dist", "daemon.js"),
    args: ["--installation", installation, "--mode", mode],
    cwd: paths.stateDir,
    env: {
      ...withoutNpmAdditions(env),
      ELECTRON_RUN_AS_NODE: "1",
      // The starter's debugger or loader is not meant for a process that outlives it.
      NODE_OPTIONS: undefined,
      AGENT_BRIDGE_STATE: paths.stateDir,
      AGENT_BRIDGE_CONFIG: paths.configFile,
    },
  };
}

export async function spawnDaemon(
  paths: Paths,
  env: Environment,
  mode: StartMode,
): Promise<SpawnedDaemon> {
  const { node, options, script, args, ...place } = await daemonCommand(paths, env, mode);
  const stderrFile = join(paths.logsDir, "stderr.txt");
  const stderr = mode === "foreground" ? "inherit" : openSync(stderrFile, "a", 0o600);
  const earlierOutput = readIfPresent(stderrFile)?.length;
  const child = spawn(node, [...options, script, ...args], {
    ...place,
    detached: mode !== "foreground",
    windowsHide: true,
    stdio: ["ignore", "ignore", stderr, "ipc"],
  });
  if (stderr !== "inherit") closeSync(stderr);

  const output = () => readIfPresent(stderrFile)?.slice(earlierOutput).slice(-2000) ?? "";
  return { process: child, ready: readiness(child, output) };
}

/** sql.js cannot read what node:sqlite leaves after a crash, so a folder stays with that Node. */
function chooseNode(paths: Paths): string {
  if (isBuiltin("node:sqlite")) return ownRuntime(paths);
  const remembered = readIfPresent(paths.nodeFile)?.trim();
  return remembered && existsSync(remembered) ? remembered : ownRuntime(paths);
}

function readiness(child: ChildProcess, output: () => string): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (reason: string) =>
      reject(new BridgeError("daemon_unavailable", `The daemon did not start: ${reason}`.trim()));
    child.once("message", (message) => {
      const { error } = startReportSchema.parse(message);
      if (error) reject(new BridgeError(error.code, error.message));
      else resolve();
    });
    child.once("error", (error) => fail(error.message));
    child.once("close", (code, signal) =>
      fail(`it ended with ${signal ?? `exit code ${String(code)}`}.\n${output()}`),
    );
  });
}

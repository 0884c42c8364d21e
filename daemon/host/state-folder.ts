import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { BridgeError } from "../protocol/errors";
import { errnoOf, isDiskFull, messageOf } from "./errors";
import type { Paths } from "./paths";
import { isRunning, knownProcessSchema } from "./process-identity";
import { parseJson } from "./read";

const daemonRecordSchema = knownProcessSchema.extend({ socket: z.string() });
export type DaemonRecord = z.infer<typeof daemonRecordSchema>;

/** Creates the state folder if need be, and sees that only this user can enter it. */
export function prepareStateFolder(paths: Paths): void {
  try {
    mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
    if (process.platform !== "win32") makePrivate(paths);
    mkdirSync(paths.logsDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new BridgeError(
      "bad_state_folder",
      `${paths.stateDir} cannot be the state folder: ${messageOf(error)}. Set AGENT_BRIDGE_STATE to a folder of its own.`,
    );
  }
}

function makePrivate({ stateDir, database }: Paths): void {
  const entries = readdirSync(stateDir);
  const { uid, mode } = statSync(stateDir);
  if (uid !== process.getuid?.()) throw new Error("it belongs to another user");
  if ((mode & 0o077) === 0) return;
  if (entries.length > 0 && !entries.includes(basename(database))) {
    throw new Error("it holds other files, and other users can read it");
  }
  chmodSync(stateDir, 0o700);
}

export function writePrivateFile(path: string, text: string): void {
  writeFileAtomic.sync(path, text, { mode: 0o600 });
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    const code = errnoOf(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Undefined if the file is absent, or was cut short by a power failure. */
export function readRecord<Shape>(path: string, schema: z.ZodType<Shape>): Shape | undefined {
  return schema.safeParse(parseJson(readIfPresent(path) ?? "")).data;
}

/** The daemon that has announced itself as ready, if it still runs. */
export function readyDaemon(paths: Paths): DaemonRecord | undefined {
  const record = readRecord(paths.daemonFile, daemonRecordSchema);
  return record && isRunning(record) ? record : undefined;
}

/** True from a `stop` until the next start: a supervisor should then leave the daemon down. */
export function wasStoppedDeliberately(paths: Paths): boolean {
  return existsSync(paths.stoppedFile);
}

export function markStoppedDeliberately(paths: Paths): void {
  writePrivateFile(paths.stoppedFile, "");
}

const restorationSchema = z.object({ at: z.number(), awaitsStart: z.boolean() });
export type Restoration = z.infer<typeof restorationSchema>;

export function lastRestoration(paths: Paths): Restoration | undefined {
  return readRecord(paths.restoredFile, restorationSchema);
}

export function recordRestoration(paths: Paths, restoration: Restoration): void {
  writePrivateFile(paths.restoredFile, JSON.stringify(restoration));
}

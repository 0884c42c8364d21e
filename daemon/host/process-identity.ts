import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { errnoOf } from "./errors";

/**
 * A text that tells this process from any other that has had or will have its pid, across reboots
 * too. Undefined if none runs; a zombie counts as dead. Throws if the system will not say.
 * On Windows only a process itself can give one, through `ownIdentity`.
 */
export function processIdentity(pid: number): string | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  if (process.platform === "linux") return identityFromProc(pid);
  return process.platform === "win32" ? undefined : identityFromPs(pid);
}

export function ownIdentity(folder: string): string | undefined {
  return process.platform === "win32" ? holdFile(folder) : processIdentity(process.pid);
}

export const knownProcessSchema = z.object({ pid: z.int(), identity: z.string() });
export type KnownProcess = z.infer<typeof knownProcessSchema>;

/** Whether the process that had this identity still runs. */
export function isRunning({ pid, identity }: KnownProcess): boolean {
  return process.platform === "win32" ? isHeld(identity) : processIdentity(pid) === identity;
}

function identityFromProc(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    const code = errnoOf(error);
    if (code === "ENOENT" || code === "ESRCH") return undefined;
    throw error;
  }
  // The fields follow the program's name, which may itself hold spaces and brackets.
  const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (state === "Z" || state === "X") return undefined;
  const startTicks = fields[18];
  const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return [bootId, startTicks].join(":");
}

export function identityFromPs(pid: number): string | undefined {
  // The start time must read the same whatever the caller's language and time zone.
  const env = { LC_ALL: "C", TZ: "UTC" };
  const args = ["-o", "stat=", "-o", "lstart=", "-p", String(pid)];
  const { error, signal, stdout, stderr } = spawnSync("/bin/ps", args, { env, encoding: "utf8" });
  if (error) throw error;
  if (signal || stderr.trim()) throw new Error(`/bin/ps failed: ${signal ?? stderr.trim()}`);
  const [state, ...startTime] = stdout.trim().split(/\s+/);
  return !state || state.startsWith("Z") ? undefined : startTime.join(" ");
}

// Windows tells when a process began only through PowerShell, which takes seconds. So there a
// process shows that it lives by keeping a file to itself, which ends with it however it ends.

/** libuv's flags for Windows, which Node passes on but does not name. */
const SHARE_WITH_NOBODY = 0x10000000;
const DELETE_ON_CLOSE = 0x40;

/** Returns the path of a new file that this process holds for the rest of its life. */
function holdFile(folder: string): string {
  const path = join(folder, `alive-${randomUUID()}`);
  openSync(path, constants.O_CREAT | constants.O_RDWR | SHARE_WITH_NOBODY | DELETE_ON_CLOSE);
  return path;
}

/** After a power failure the file is still there, but it opens. */
function isHeld(path: string): boolean {
  try {
    closeSync(openSync(path, "r"));
    return false;
  } catch (error) {
    return errnoOf(error) === "EBUSY";
  }
}

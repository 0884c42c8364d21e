import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { errnoOf } from "./errors";

/**
 * A text that tells this process from any other that has had or will have its pid, across reboots
 * too. Undefined if none runs; a zombie counts as dead. Throws if the system will not say.
 */
export function processIdentity(pid: number): string | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  if (process.platform === "linux") return identityFromProc(pid);
  return process.platform === "win32" ? identityFromPowerShell(pid) : identityFromPs(pid);
}

/** Whether the process that had this identity still runs. */
export function isSameProcess(pid: number, identity: string): boolean {
  return processIdentity(pid) === identity;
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
  const output = outputOf("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], env);
  const [state, ...startTime] = output.split(/\s+/);
  return !state || state.startsWith("Z") ? undefined : startTime.join(" ");
}

function identityFromPowerShell(pid: number): string | undefined {
  const script = `Get-CimInstance Win32_Process -Filter 'ProcessId = ${pid}' | ForEach-Object { $_.CreationDate.ToFileTimeUtc() }`;
  const args = ["-NoProfile", "-NonInteractive", "-Command", script];
  return outputOf("powershell.exe", args, process.env) || undefined;
}

function outputOf(command: string, args: string[], env: NodeJS.ProcessEnv): string {
  const result = spawnSync(command, args, { env, encoding: "utf8", windowsHide: true });
  if (result.error) throw result.error;
  if (result.signal || result.stderr.trim()) {
    throw new Error(`${command} failed: ${result.signal ?? result.stderr.trim()}`);
  }
  return result.stdout.trim();
}

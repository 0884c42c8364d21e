import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface SeenProcess {
  pid: number;
  command: string;
}

/** A zombie counts as gone: a container may have nothing that reaps orphans. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    if (process.platform !== "linux") return true;
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The live processes whose arguments or environment name this throwaway folder. */
export function processesOf(folder: string): SeenProcess[] {
  const all = process.platform === "linux" ? fromProc() : fromPs();
  return all
    .filter(({ pid, text }) => text.includes(folder) && pid !== process.pid && isRunning(pid))
    .map(({ pid, command }) => ({ pid, command }));
}

function fromProc() {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
      const text = command + readFileSync(`/proc/${pid}/environ`, "utf8");
      return [{ pid: Number(pid), command, text }];
    } catch {
      // It has ended, or is another user's.
      return [];
    }
  });
}

function fromPs() {
  const output = execFileSync("ps", ["-xEww", "-o", "pid=,command="], { maxBuffer: 2 ** 26 });
  const lines = output.toString().trim().split("\n");
  return lines.map((text) => ({ pid: parseInt(text), command: text.slice(0, 200), text }));
}

import { spawn } from "node:child_process";
import { join } from "node:path";
import { errnoOf } from "./errors";

/** Signals a process group by its leader; on Windows, ends the tree. One that is gone is fine. */
export function signalTree(pid: number, signal: "SIGTERM" | "SIGKILL"): void {
  if (process.platform === "win32") {
    // By its full path, since Windows would look in the working directory first.
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    const options = { windowsHide: true, stdio: "ignore" } as const;
    spawn(taskkill, ["/pid", String(pid), "/t", "/f"], options).on("error", () => undefined);
    return;
  }
  try {
    process.kill(-pid, signal);
  } catch (error) {
    const code = errnoOf(error);
    // macOS answers EPERM for a group that holds only zombies.
    if (code !== "ESRCH" && code !== "EPERM") throw error;
  }
}

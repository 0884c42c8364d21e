import { spawnSync } from "node:child_process";
import { errnoOf } from "./errors";

/** Signals a process group by its leader; on Windows, ends the tree. One that is gone is fine. */
export function signalTree(pid: number, signal: "SIGTERM" | "SIGKILL"): void {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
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

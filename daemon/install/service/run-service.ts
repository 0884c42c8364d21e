import { setTimeout as delay } from "node:timers/promises";
import { lockHolder } from "../../client/daemon-lock";
import { startInForeground } from "../../client/launcher";
import type { Paths } from "../../host/paths";
import { wasStoppedDeliberately } from "../../host/state-folder";
import { BridgeError } from "../../protocol/errors";

const POLL_MS = 2000;

/**
 * What the service manager runs. It waits while another daemon serves the folder or the user has
 * stopped it, then runs one and resolves to its exit code. The manager then starts this anew,
 * through the launcher, and so on the newest version.
 */
export async function runService(paths: Paths, say: (text: string) => void): Promise<number> {
  let said: string | undefined;
  for (;;) {
    const reason = reasonToWait(paths);
    if (reason) {
      if (reason !== said) say(reason);
      said = reason;
      await delay(POLL_MS);
      continue;
    }
    try {
      return await (
        await startInForeground(paths)
      ).exited;
    } catch (error) {
      const anotherStarterWon = error instanceof BridgeError && error.code === "conflict";
      if (!anotherStarterWon) throw error;
    }
  }
}

function reasonToWait(paths: Paths): string | undefined {
  // In this order, because a stop is stored before its daemon lets go of the lock.
  const holder = lockHolder(paths);
  if (holder) return `Standing by: a daemon (pid ${holder.pid}) is already running.`;
  if (wasStoppedDeliberately(paths)) return "Standing by: the daemon was stopped deliberately.";
  return undefined;
}

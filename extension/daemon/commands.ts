import type { Commands } from "../ui/commands";
import { confirm, whileWaiting } from "../ui/prompts";
import type { DaemonLink } from "./link";
import { backUp, cleanUp } from "./upkeep";

export function daemonCommands(link: DaemonLink): Commands {
  return {
    startDaemon: () => link.start(),
    stopDaemon: () => whileWaiting("Stopping the daemon", () => link.stop()),
    cleanUp: () => cleanUp(link),
    backUp: () => backUp(link),

    async restartDaemon() {
      const { standing } = link;
      if (standing.state !== "connected") await link.start();
      else if (standing.restartDeadline === null) await link.restart();
      else if (await confirmCuttingOff()) await link.restart(0);
    },
  };
}

function confirmCuttingOff(): Promise<boolean> {
  return confirm(
    "The daemon will restart once its running turns have ended.",
    "Restarting now cuts them off. A collaboration repeats its turn; in a thread you can retry it.",
    "Restart Now",
  );
}

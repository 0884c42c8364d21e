import * as vscode from "vscode";
import type { Commands } from "../commands";
import type { DaemonLink } from "../daemon-link";

const RESTART_NOW = "Restart Now";

export function daemonCommands(link: DaemonLink): Commands {
  return {
    startDaemon: () => link.start(),

    stopDaemon: () =>
      vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: "Stopping the daemon" },
        () => link.stop(),
      ),

    async restartDaemon() {
      const { standing } = link;
      if (standing.state !== "connected") await link.start();
      else if (standing.restartDeadline === null) await link.restart();
      else if (await confirmCuttingOff()) await link.restart(0);
    },
  };
}

async function confirmCuttingOff(): Promise<boolean> {
  const answer = await vscode.window.showWarningMessage(
    "The daemon will restart once its running turns have ended.",
    {
      modal: true,
      detail:
        "Restarting now cuts them off. A collaboration repeats its turn; in a thread you can retry it.",
    },
    RESTART_NOW,
  );
  return answer === RESTART_NOW;
}

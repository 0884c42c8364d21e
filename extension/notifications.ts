import * as vscode from "vscode";
import { notice } from "./text";

const SETTING = "agentBridge.notifications";

export type Button = [label: string, command: string, argument: unknown];

/** For news that the user has not just asked for, so the setting can silence it. */
export async function notify(
  kind: "finished" | "needsYou",
  message: string,
  buttons: Button[],
): Promise<void> {
  const wanted = vscode.workspace.getConfiguration().get<string>(SETTING);
  if (wanted !== "all" && wanted !== kind) return;

  const silence: Button = ["Silence…", "workbench.action.openSettings", SETTING];
  const items = [...buttons, silence].map(([title, ...command]) => ({ title, command }));
  const clicked = await (kind === "finished"
    ? vscode.window.showInformationMessage(notice(message), ...items)
    : vscode.window.showWarningMessage(notice(message), ...items));
  if (clicked) await vscode.commands.executeCommand(...clicked.command);
}

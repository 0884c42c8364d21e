import * as vscode from "vscode";
import { MAX_USER_TEXT_CHARS } from "../daemon/protocol/collaboration-api";
import { figure } from "../daemon/protocol/wording";
import { showInput } from "./quick-input";
import { notice, tooltip } from "./text";

/** For a step that cannot be undone. */
export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  const options = { modal: true, detail: tooltip(detail) };
  return (await vscode.window.showWarningMessage(question, options, action)) === action;
}

/** The outcome of what the user asked for. With a button the editor shows all of a long one. */
export function tell(outcome: string, tone: "plain" | "warning" = "plain"): void {
  if (tone === "warning") void vscode.window.showWarningMessage(notice(outcome), "OK");
  else void vscode.window.showInformationMessage(notice(outcome), "OK");
}

/** Shows progress in the status bar, for work that concerns no view. */
export async function whileWaiting<Result>(
  title: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
}

/** Shows progress in the view that the work concerns. */
export async function whileBusy<Result>(
  view: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return vscode.window.withProgress({ location: { viewId: `agentBridge.${view}` } }, work);
}

/** For a text that cannot be left empty. */
export function askForText(options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return showInput({
    ...options,
    validateInput(text) {
      if (text.trim() === "") return "Type something, or press Escape to leave.";
      if (text.length <= MAX_USER_TEXT_CHARS) return undefined;
      return `It can have at most ${figure(MAX_USER_TEXT_CHARS)} characters.`;
    },
  });
}

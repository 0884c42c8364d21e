import * as vscode from "vscode";
import { tooltip } from "./text";

/** For a step that cannot be undone. */
export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  const options = { modal: true, detail: tooltip(detail) };
  return (await vscode.window.showWarningMessage(question, options, action)) === action;
}

/** Shows progress in the view that the work concerns. */
export async function whileBusy<Result>(
  view: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return vscode.window.withProgress({ location: { viewId: `agentBridge.${view}` } }, work);
}

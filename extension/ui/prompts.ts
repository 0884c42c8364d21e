import * as vscode from "vscode";
import { asLabel, labelOf, meaningOf } from "../../daemon/present/options/naming";
import { MAX_USER_TEXT_CHARS } from "../../daemon/protocol/collaboration-api";
import { figure } from "../../daemon/present/wording";
import { notice, tooltip } from "./text";

// When the palette closes, an open timeline takes the focus back a moment later. That would
// dismiss the command's first question, so every one of ours stays until it is answered or left.
const STAYS_OPEN = { ignoreFocusOut: true };

export function showPicker<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions & { canPickMany: true },
): Thenable<Item[] | undefined>;
export function showPicker<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions,
): Thenable<Item | undefined>;
export function showPicker(
  items: readonly vscode.QuickPickItem[],
  options: vscode.QuickPickOptions,
): Thenable<unknown> {
  return vscode.window.showQuickPick(items, { ...options, ...STAYS_OPEN });
}

export function showInput(options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return vscode.window.showInputBox({ ...options, ...STAYS_OPEN });
}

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

/** The title and the prompt of a question that sets this parameter, from the table of options. */
export function aboutOption(flow: string, param: string, note = "") {
  const prompt = notice(`${meaningOf(param, asLabel)} ${note}`);
  return { title: `${flow}: ${labelOf(param)}`, prompt };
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

const SETTING = "agentBridge.notifications";

export interface Button {
  title: string;
  command: string;
  argument?: unknown;
}

/** For news that the user has not just asked for, so the setting can silence it. */
export async function notify(
  kind: "finished" | "needsYou",
  message: string,
  buttons: Button[],
): Promise<void> {
  const wanted = vscode.workspace.getConfiguration().get<string>(SETTING);
  if (wanted !== "all" && wanted !== kind) return;

  const silence = {
    title: "Silence…",
    command: "workbench.action.openSettings",
    argument: SETTING,
  };
  const items = [...buttons, silence];
  const clicked = await (kind === "finished"
    ? vscode.window.showInformationMessage(notice(message), ...items)
    : vscode.window.showWarningMessage(notice(message), ...items));
  if (clicked) await vscode.commands.executeCommand(clicked.command, clicked.argument);
}

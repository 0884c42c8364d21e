import * as vscode from "vscode";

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

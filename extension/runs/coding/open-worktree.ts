import * as vscode from "vscode";
import { oneLine } from "../../../daemon/present/plain-text";
import { confirm } from "../../ui/prompts";
import { label } from "../../ui/text";

export interface Worktree {
  /** Such as "codex · Fix add()". */
  name: string;
  path: string;
}

const EDITS_COUNT = "An edit in an agent's worktree becomes part of that agent's work.";

export async function openInWindow({ name, path }: Worktree): Promise<void> {
  const detail = `${name}\n${path}\n\nAgents wrote these files. If you trust the folder, extensions and tasks may run them outside the sandbox. ${EDITS_COUNT}`;
  if (!(await confirm("Open this worktree in a new window?", detail, "Open Window"))) return;
  const options = { forceNewWindow: true, noRecentEntry: true };
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(path), options);
}

export function openInTerminal({ name, path }: Worktree): void {
  const message = `${oneLine(name)}\r\nWhat you run here runs as you, outside the sandbox. ${EDITS_COUNT}\r\n`;
  vscode.window.createTerminal({ name: label(name), cwd: path, message }).show();
}

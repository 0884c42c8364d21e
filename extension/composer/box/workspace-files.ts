import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { repositoryAround } from "../repositories";
import type { FileMatch } from "./messages";

const MAX_FILES_WITHOUT_GIT = 50_000;
const MAX_LISTING_BYTES = 256 * 2 ** 20;

/** What "@" offers. In a repository that is what Git does not ignore, so no build and no .env. */
export async function workspaceFiles(): Promise<FileMatch[]> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const lists = folders.map(async (folder) =>
    (await filesIn(folder)).map((uri) => ({
      path: vscode.workspace.asRelativePath(uri),
      uri: uri.toString(),
    })),
  );
  return (await Promise.all(lists)).flat();
}

async function filesIn(folder: vscode.WorkspaceFolder): Promise<vscode.Uri[]> {
  const cwd = folder.uri.fsPath;
  if (repositoryAround(cwd) === undefined) {
    const all = new vscode.RelativePattern(folder, "**");
    return vscode.workspace.findFiles(all, "**/{node_modules,.*}/**", MAX_FILES_WITHOUT_GIT);
  }
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { stdout } = await promisify(execFile)("git", args, { cwd, maxBuffer: MAX_LISTING_BYTES });
  const paths = new Set(stdout.split("\0").filter(Boolean));
  return [...paths].map((path) => vscode.Uri.joinPath(folder.uri, path));
}

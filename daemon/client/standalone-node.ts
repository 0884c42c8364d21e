import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../host/paths";

const ANSWER_MS = 10_000;

/**
 * On Windows, an editor's update ends every process that runs its program. So there the daemon
 * prefers a Node of the user's, if that can open the database as the editor's runtime would.
 */
export async function nodeApartFromEditor(env: Environment): Promise<string | undefined> {
  if (process.platform !== "win32" || !process.versions.electron) return undefined;
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(isAbsolute);
  for (const node of folders.map((folder) => join(folder, "node.exe")).filter(existsSync)) {
    if (await hasSqlite(node)) return node;
  }
  return undefined;
}

function hasSqlite(node: string): Promise<boolean> {
  const options = { timeout: ANSWER_MS, windowsHide: true };
  return promisify(execFile)(node, ["-e", "require('node:sqlite')"], options).then(
    () => true,
    () => false,
  );
}

/** The daemon and its workers mostly wait. Without this, new objects take 32 MB and more. */
export const SMALL_HEAP = "--max-semi-space-size=1";

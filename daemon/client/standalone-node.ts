import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { isInside } from "../host/locations";
import { absoluteFolders, type Environment, type Paths } from "../host/paths";
import { copyRuntime } from "./runtime-copy";

const ANSWER_MS = 10_000;

/**
 * On Windows, an editor's update ends every process that runs its program. So there the daemon
 * takes a Node of the user's or else a copy of that program, whichever proves to open the database.
 */
export async function nodeApartFromEditor(
  paths: Paths,
  env: Environment,
): Promise<string | undefined> {
  if (process.platform !== "win32" || !process.versions.electron) return undefined;
  const folders = absoluteFolders(env.PATH ?? env.Path);
  for (const node of folders.map((folder) => join(folder, "node.exe")).filter(existsSync)) {
    if (await hasSqlite(node)) return node;
  }

  const copies = join(paths.stateDir, "runtimes");
  if (isInside(process.execPath, copies)) return process.execPath;
  // A daemon that an update may end is better than none.
  const copy = await copyRuntime(copies, process.execPath).catch(() => undefined);
  return copy && (await hasSqlite(copy)) ? copy : undefined;
}

function hasSqlite(node: string): Promise<boolean> {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: undefined };
  const options = { env, timeout: ANSWER_MS, windowsHide: true };
  return promisify(execFile)(node, ["-e", "require('node:sqlite')"], options).then(
    () => true,
    () => false,
  );
}

/** The daemon and its workers mostly wait. Without this, new objects take 32 MB and more. */
export const SMALL_HEAP = "--max-semi-space-size=1";

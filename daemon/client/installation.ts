import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import gt from "semver/functions/gt";
import valid from "semver/functions/valid";
import * as z from "zod";
import { type Environment, type Paths, resolveUserPath } from "../host/paths";
import { readIfPresent, readRecord, writePrivateFile } from "../host/state-folder";
import { keptPaths, launcherServes } from "./kept-paths";

const manifestSchema = z.object({ version: z.string().refine((text) => valid(text) !== null) });

/** Undefined for a folder that no daemon could be started from, such as one that an update deleted. */
export function versionOf(installation: string | undefined): string | undefined {
  if (!installation || !existsSync(join(installation, "dist", "daemon.js"))) return undefined;
  return readRecord(join(installation, "package.json"), manifestSchema)?.version;
}

export function isNewer(version: string | undefined, than: string | undefined): boolean {
  return version !== undefined && (than === undefined || gt(version, than));
}

/**
 * Where a starter takes the daemon from: its own installation, unless a newer one has served this
 * state folder and is still there, or is kept for the launcher. So a window that has not been
 * reloaded never undoes an update.
 */
export function chooseInstallation(paths: Paths, env: Environment): string {
  if (env.AGENT_BRIDGE_ROOT) return resolveUserPath(env.AGENT_BRIDGE_ROOT, paths.home, ".");
  // This file is bundled into a program in dist/.
  const own = join(__dirname, "..");
  const remembered = readIfPresent(paths.installationFile);
  const { folder, current } = keptPaths(paths.home);
  const kept = launcherServes(paths) && existsSync(current) ? realpathSync(current) : undefined;

  // A copy of ours yields to what may have been rebuilt since under the same version.
  let preferred = [own, remembered, kept];
  if (isIn(folder, own)) preferred = [kept, remembered, own];
  if (isIn(paths.versionsDir, own)) preferred = [remembered, kept, own];
  const newer = (best?: string, next?: string) =>
    isNewer(versionOf(next), versionOf(best)) ? next : best;
  return preferred.reduce(newer, undefined) ?? own;
}

export function isIn(folder: string, root: string): boolean {
  return existsSync(folder) && dirname(root) === realpathSync(folder);
}

export function rememberInstallation(paths: Paths, installation: string): void {
  const remembered = versionOf(readIfPresent(paths.installationFile));
  if (isNewer(remembered, versionOf(installation))) return;
  writePrivateFile(paths.installationFile, installation);
}

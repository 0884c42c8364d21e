import { existsSync } from "node:fs";
import { join } from "node:path";
import gt from "semver/functions/gt";
import valid from "semver/functions/valid";
import { z } from "zod";
import { type Environment, type Paths, resolveUserPath } from "./paths";
import { readIfPresent, readRecord, writePrivateFile } from "./state-folder";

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
 * state folder and is still there. So a window that has not been reloaded never undoes an update.
 */
export function chooseInstallation(paths: Paths, env: Environment): string {
  if (env.AGENT_BRIDGE_ROOT) return resolveUserPath(env.AGENT_BRIDGE_ROOT, paths.home, ".");
  // This file is bundled into a program in dist/.
  const own = join(__dirname, "..");
  const remembered = readIfPresent(paths.installationFile);
  return remembered && isNewer(versionOf(remembered), versionOf(own)) ? remembered : own;
}

export function rememberInstallation(paths: Paths, installation: string): void {
  const remembered = versionOf(readIfPresent(paths.installationFile));
  if (isNewer(remembered, versionOf(installation))) return;
  writePrivateFile(paths.installationFile, installation);
}

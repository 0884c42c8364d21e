import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, join } from "node:path";
import type { Environment, Paths } from "../host/paths";
import { readIfPresent, writePrivateFile } from "../host/state-folder";
import { chooseInstallation, isNewer, versionOf } from "./installation";
import { keptPaths, launcherServes } from "./kept-paths";
import { copyProgram, pruneProgramCopies } from "./program-copy";

const MAX_RUNTIMES = 5;

/** Tells the launcher of a newer version, or of a runtime that it does not know. Never rejects. */
export async function offerToLauncher(paths: Paths, env: Environment): Promise<void> {
  try {
    if (!launcherServes(paths)) return;
    const runtimes = knownRuntimes(paths.home);
    if (!runtimes.includes(process.execPath)) {
      rememberRuntimes(paths.home, [...runtimes.slice(0, MAX_RUNTIMES - 1), process.execPath]);
    }
    const installation = chooseInstallation(paths, env);
    if (isNewer(versionOf(installation), versionOf(keptPaths(paths.home).current))) {
      await keepProgram(paths.home, installation);
    }
  } catch {
    // The launcher goes on with what it has, and `doctor` says if that is out of date.
  }
}

/** Has the launcher run a copy of this installation, unless it has a newer one. */
export async function keepProgram(home: string, installation: string): Promise<void> {
  const { folder, current } = keptPaths(home);
  // A command that has only just started may still load files from the copy that is replaced.
  if (existsSync(current)) await fs.utimes(current, new Date(), new Date());
  let copy = await copyProgram(folder, installation);
  for (;;) {
    const link = join(folder, `link-${randomUUID()}`);
    await fs.symlink(basename(copy), link);
    await fs.rename(link, current);
    // Another version may have been offered at the same moment.
    const entries = await fs.readdir(folder, { withFileTypes: true });
    const newer = entries
      .filter((entry) => entry.isDirectory() && !entry.name.includes(".partial-"))
      .find(({ name }) => isNewer(versionOf(join(folder, name)), versionOf(copy)));
    if (!newer) break;
    copy = join(folder, newer.name);
  }
  await pruneProgramCopies(folder, current);
}

/** What runs this process or, if an update has deleted that meanwhile, its successor. */
export function ownRuntime({ home }: Pick<Paths, "home">): string {
  return existsSync(process.execPath) ? process.execPath : (knownRuntimes(home)[0] ?? "node");
}

export function knownRuntimes(home: string): string[] {
  const listed = readIfPresent(keptPaths(home).runtimes)?.split("\n") ?? [];
  return listed.filter((runtime) => existsSync(runtime));
}

export function rememberRuntimes(home: string, runtimes: string[]): void {
  const lines = [...new Set(runtimes)].slice(0, MAX_RUNTIMES).map((runtime) => `${runtime}\n`);
  writePrivateFile(keptPaths(home).runtimes, lines.join(""));
}

import { readdir, stat } from "node:fs/promises";
import { delimiter, join } from "node:path";
import which from "which";
import type { AgentConfig } from "../config/schema";
import { searchPath } from "../config/search-path";
import type { Clock } from "../host/clock";
import type { RegistryContext } from "./context";
import { agentEnvironment } from "./environment";
import { bundleIn, isDemo } from "./launch";

// Changes are found by looking, not through fs.watch, which follows an inode and so loses a file
// that is saved by rename, reached through a link that moves, or in a folder that is replaced.

export const LOOK_INTERVAL_MS = 2000;
const SETTLE_MS = 500;
const MAX_FILES_IN_FOLDER = 500;
const SKIPPED_NAMES = /^(\.|node_modules$|__pycache__$)|~$/;

/** Calls `look` again and again, and sooner while it says that a change has yet to settle. */
export function keepLooking(clock: Clock, look: () => Promise<boolean>): () => void {
  let stopped = false;
  const again = (unsettled: boolean): (() => void) =>
    clock.after(unsettled ? SETTLE_MS : LOOK_INTERVAL_MS, () => {
      void look().then((result) => {
        if (!stopped) cancel = again(result);
      });
    });
  let cancel = again(false);
  return () => {
    stopped = true;
    cancel();
  };
}

/** Reports a change once, when two looks in a row agree on it: a build or a save has then ended. */
export class ChangeDetector {
  private inUse: string | undefined;
  private tried: string | undefined;
  private seen: string | undefined;
  private reported: string | undefined;

  /** Whether or not it works, it is not reported again. */
  markTried(fingerprint: string): void {
    this.tried = fingerprint;
    this.reported = undefined;
  }

  markInUse(fingerprint: string): void {
    this.inUse = fingerprint;
  }

  isKnown(fingerprint: string): boolean {
    return fingerprint === this.inUse || fingerprint === this.tried;
  }

  look(fingerprint: string): "same" | "changing" | "changed" {
    const before = this.seen;
    this.seen = fingerprint;
    if (this.isKnown(fingerprint) || fingerprint === this.reported) return "same";
    if (fingerprint !== before) return "changing";
    this.reported = fingerprint;
    return "changed";
  }
}

/** Covers the folders on the PATH too, because with no agents in the file those decide. */
export async function configFingerprint({ config, env, paths }: RegistryContext): Promise<string> {
  const files = [config.path, ...searchPath(env, paths.home).split(delimiter)];
  return (await Promise.all(files.map(stamp))).join();
}

/** Differs whenever a worker started now could differ from one started before. */
export async function agentFingerprint(
  config: AgentConfig,
  { env, paths, bundles }: RegistryContext,
): Promise<string> {
  const { PATH } = agentEnvironment(config, env, paths.home);
  const program = isDemo(config.name)
    ? undefined
    : await which(config.command, { path: PATH, nothrow: true });
  const watched = (await Promise.all(config.watch.map(filesIn))).flat();
  const files = [bundleIn(bundles.installed, config), program, ...watched];
  const stamps = await Promise.all(files.map(async (file) => file && [file, await stamp(file)]));
  return JSON.stringify([config, stamps]);
}

async function stamp(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  return found ? [found.ino, found.size, found.mtimeMs, found.ctimeMs].join(":") : "missing";
}

/** The path itself or, for a folder, the files beneath it. */
async function filesIn(path: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [path];
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined);
    if (!entries) files.push(folder);
    for (const entry of entries?.filter(({ name }) => !SKIPPED_NAMES.test(name)) ?? []) {
      (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    }
    if (files.length + folders.length > MAX_FILES_IN_FOLDER) break;
  }
  return files.sort().slice(0, MAX_FILES_IN_FOLDER);
}

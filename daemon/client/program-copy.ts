import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { ensureWholeFolder } from "../host/whole-folder";
import { BridgeError } from "../protocol/errors";
import { versionOf } from "./installation";

/** Another starter may be about to run a copy that it has made or used this recently. */
const KEEP_RECENT_MS = 10 * 60_000;
const COPY_NAME = /^[0-9a-f]{16}(\.partial-\w+)?$/;

/**
 * Copies an installation's dist/ into a folder of ours, because an update deletes the original
 * under a running daemon. Returns the copy's root, which is named after its content.
 */
export async function copyProgram(folder: string, installation: string): Promise<string> {
  const files = await readProgram(installation);
  const copy = join(folder, nameOf(files));
  await keepCopy(copy, files, (target, bytes) => fs.writeFile(target, bytes, { flush: true }));
  return copy;
}

/** Makes the folder whole or not at all, unless it is there, and marks it as recently used. */
export async function keepCopy<Content>(
  copy: string,
  files: Map<string, Content>,
  write: (target: string, content: Content) => Promise<void>,
): Promise<void> {
  await ensureWholeFolder(copy, async (partial) => {
    for (const [name, content] of files) {
      await fs.mkdir(dirname(join(partial, name)), { recursive: true });
      await write(join(partial, name), content);
    }
  });
  await fs.utimes(copy, new Date(), new Date());
}

/** The name that a copy of it has. */
export async function copyName(installation: string): Promise<string> {
  return nameOf(await readProgram(installation));
}

export async function pruneProgramCopies(folder: string, inUse: string): Promise<void> {
  if (!existsSync(folder)) return;
  const kept = basename(await fs.realpath(inUse));
  for (const name of await fs.readdir(folder)) {
    const copy = join(folder, name);
    if (!COPY_NAME.test(name) || name === kept) continue;
    // Another starter may have renamed its partial copy meanwhile.
    const mtimeMs = statSync(copy, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - mtimeMs > KEEP_RECENT_MS) await fs.rm(copy, { recursive: true, force: true });
  }
}

function nameOf(files: Map<string, Buffer>): string {
  const hash = createHash("sha256");
  for (const [name, bytes] of files) hash.update(`${name}\0${bytes.length}\0`).update(bytes);
  return hash.digest("hex").slice(0, 16);
}

async function readProgram(installation: string): Promise<Map<string, Buffer>> {
  const dist = join(installation, "dist");
  if (!existsSync(join(dist, "daemon.js"))) {
    throw new BridgeError(
      "daemon_unavailable",
      `${installation} has no dist/daemon.js. Run \`npm run build\` there, or correct AGENT_BRIDGE_ROOT.`,
    );
  }
  const entries = await fs.readdir(dist, { recursive: true, withFileTypes: true });
  const names = entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(installation, join(entry.parentPath, entry.name)));

  // Without a manifest, one in a folder above would decide how Node loads the bundles.
  const manifest = JSON.stringify({ type: "commonjs", version: versionOf(installation) });
  const files = new Map<string, Buffer>([["package.json", Buffer.from(`${manifest}\n`)]]);
  for (const name of names.sort()) files.set(name, await fs.readFile(join(installation, name)));
  return files;
}

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { BridgeError } from "./errors";
import type { Paths } from "./paths";

/** Another starter may be about to run a copy that it has made or used this recently. */
const KEEP_RECENT_MS = 10 * 60_000;
const COPY_NAME = /^[0-9a-f]{16}(\.partial-\w+)?$/;

/**
 * Copies an installation's dist/ into the state folder, because an update deletes the original
 * under a running daemon. Returns the copy's root, which is named after its content.
 */
export async function copyProgram(paths: Paths, installation: string): Promise<string> {
  const files = await readProgram(installation);
  const hash = createHash("sha256");
  for (const [name, bytes] of files) hash.update(`${name}\0${bytes.length}\0`).update(bytes);
  const copy = join(paths.versionsDir, hash.digest("hex").slice(0, 16));

  if (!existsSync(copy)) await writeCopy(copy, files);
  await fs.utimes(copy, new Date(), new Date());
  return copy;
}

export async function pruneProgramCopies(paths: Paths, inUse: string): Promise<void> {
  if (!existsSync(paths.versionsDir)) return;
  const kept = await fs.realpath(inUse);
  for (const name of await fs.readdir(paths.versionsDir)) {
    const copy = join(paths.versionsDir, name);
    if (!COPY_NAME.test(name) || (await fs.realpath(copy)) === kept) continue;
    const { mtimeMs } = await fs.stat(copy);
    if (Date.now() - mtimeMs > KEEP_RECENT_MS) await fs.rm(copy, { recursive: true, force: true });
  }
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
  const files = new Map<string, Buffer>([["package.json", Buffer.from('{"type":"commonjs"}\n')]]);
  for (const name of names.sort()) files.set(name, await fs.readFile(join(installation, name)));
  return files;
}

async function writeCopy(copy: string, files: Map<string, Buffer>): Promise<void> {
  await fs.mkdir(dirname(copy), { recursive: true, mode: 0o700 });
  const partial = await fs.mkdtemp(`${copy}.partial-`);
  try {
    for (const [name, bytes] of files) {
      await fs.mkdir(dirname(join(partial, name)), { recursive: true });
      await fs.writeFile(join(partial, name), bytes, { flush: true });
    }
    await fs.rename(partial, copy);
  } catch (error) {
    await fs.rm(partial, { recursive: true, force: true });
    const madeByAnotherStarter = existsSync(copy);
    if (!madeByAnotherStarter) throw error;
  }
}

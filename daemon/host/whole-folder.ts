import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";

/** Filled aside and then named, so that neither a crash nor a second caller finds half of it. */
export async function ensureWholeFolder(dir: string, fill: (partial: string) => Promise<unknown>) {
  if (existsSync(dir)) return;
  await mkdir(dirname(dir), { recursive: true, mode: 0o700 });
  const partial = await mkdtemp(`${dir}.partial-`);
  try {
    await fill(partial);
    await rename(partial, dir);
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    const madeByAnother = existsSync(dir);
    if (!madeByAnother) throw error;
  }
}

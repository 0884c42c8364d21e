import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { lstat, rename, rm } from "node:fs/promises";
import { join } from "node:path";

export function freePatchName(folder: string, id: string): string {
  for (let count = 1; ; count++) {
    const file = join(folder, `agent-bridge-${id}${count === 1 ? "" : `-${count}`}.patch`);
    if (!existsSync(file)) return file;
  }
}

/**
 * The daemon overwrites nothing, but the save dialog has had the user's yes to replace a file.
 * That file is set aside while `write` runs, and comes back if it fails.
 */
export async function replacing<Result>(file: string, write: () => Promise<Result>) {
  const existing = await lstat(file).catch(() => undefined);
  if (!existing?.isFile()) return write();
  const aside = `${file}.${randomUUID().slice(0, 8)}.old`;
  await rename(file, aside);
  const result = await write().catch(async (error: unknown) => {
    await rename(aside, file);
    throw error;
  });
  await rm(aside);
  return result;
}

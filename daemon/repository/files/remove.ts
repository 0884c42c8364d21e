import { rm } from "node:fs/promises";
import { execa } from "execa";

/** Removes a folder in which no command runs any more, even if one left read-only folders in it. */
export async function removeFolder(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await execa("chmod", ["-R", "u+rwX", path], { reject: false });
    await execa("rm", ["-rf", path]);
  }
}

/** In another process, so that the daemon's own files do not queue behind it. It never rejects. */
export async function removeInBackground(path: string): Promise<void> {
  await execa("rm", ["-rf", path], { reject: false });
  await removeFolder(path).catch(() => undefined);
}

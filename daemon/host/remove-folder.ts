import { lstat, rm } from "node:fs/promises";
import { execa } from "execa";

/** Removes a folder in which no command runs any more, even if one left read-only folders in it. */
export async function removeFolder(path: string): Promise<void> {
  // Node would start on all the files of a large tree at once, and hold up all other work.
  if (await isFolder(path)) await execa("rm", ["-rf", "--", path], { reject: false });
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await execa("chmod", ["-R", "u+rwX", path], { reject: false });
    await execa("rm", ["-rf", path]);
  }
}

async function isFolder(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isDirectory() === true;
}

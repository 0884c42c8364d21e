import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pathsIn } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import { Installation, INSTALLATIONS } from "./installations";

/** Enough for a few branches with different dependencies. */
const INSTALLATIONS_KEPT = 3;

/**
 * Removes the caches of repositories that were last used before `unusedSince`, and the oldest
 * installations of the others. `busy` are left as they are. Resolves to how many went whole.
 */
export async function pruneCaches(
  stateDir: string,
  unusedSince: number,
  busy: (dir: string) => boolean,
) {
  const parent = join(stateDir, "caches");
  let removed = 0;
  for (const dir of pathsIn(parent)) {
    const installations = await Installation.byLastUse(join(dir, INSTALLATIONS));
    const usedAt = installations.at(-1)?.usedAt ?? (await stat(dir)).mtimeMs;
    const isStale = usedAt < unusedSince;
    for (const old of isStale ? installations : installations.slice(0, -INSTALLATIONS_KEPT)) {
      if (!busy(dir)) await Installation.remove(old.dir);
    }
    if (isStale && !busy(dir)) await removeFolder(dir);
    if (!existsSync(dir)) removed += 1;
  }
  return removed;
}

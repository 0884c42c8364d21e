import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { realPathIfAny } from "../host/locations";
import { invalidInput } from "../protocol/errors";
import type { Config } from "./schema";

const ONE_SEGMENT = /^[^\\/.~][^\\/]*$/;

/**
 * A repository's short name is that of its folder. Those under `repositories` come first, and then
 * the checkouts that are one of an agent's folders, or lie directly in one.
 */
export function repositoryNamed(config: Config, written: string): string | undefined {
  if (!ONE_SEGMENT.test(written)) return undefined;
  // A phone adds a capital and a full stop by itself.
  const spellings = [written, written.toLowerCase().replace(/\.$/, "")];
  const configured = Object.keys(config.repositories).filter(isAbsolute);
  const folders = config.agents.flatMap(({ workdir, roots }) => [workdir, ...roots]);

  for (const name of spellings) {
    const checkouts = folders
      .flatMap((folder) => [folder, join(folder, name)])
      .filter((folder) => existsSync(join(folder, ".git")));
    for (const candidates of [configured, checkouts]) {
      const named = candidates.filter((folder) => basename(folder) === name);
      const found = [...new Set(named.map((folder) => realPathIfAny(folder) ?? folder))];
      if (found.length === 1) return found[0];
      if (found.length > 1) {
        throw invalidInput(`"${name}" could be ${found.join(" or ")}. Give the whole path.`);
      }
    }
  }
  return undefined;
}

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath } from "./locations";

/** What an agent may read unasked. Of the paths around a file, the innermost decides. */
export class Reach {
  private readonly given: string[];
  private readonly withheld: string[];

  constructor(given: string[], withheld: string[]) {
    this.given = [...new Set(given.map(realPath))];
    this.withheld = withheld.map(realPath).filter((path) => !this.given.includes(path));
  }

  /** Takes a real path, as the other methods do. */
  includes(path: string): boolean {
    return depthAround(path, this.given) > depthAround(path, this.withheld);
  }

  /** What a search of this folder would wrongly read. */
  withheldIn(folder: string): string[] {
    return this.withheld.filter((path) => isInside(path, folder) && existsSync(path));
  }

  /** All of it as a list of what to allow, for a sandbox that is to deny nothing by name. */
  parts(): string[] {
    // Most of what is withheld is not there, and each turn waits for this.
    const present = this.withheld.filter((path) => existsSync(path));
    const partsOf = (path: string): string[] => {
      if (this.withheld.includes(path)) return [];
      if (!present.some((inner) => isInside(inner, path))) return [path];
      return readdirSync(path, { withFileTypes: true })
        .filter((entry) => !entry.isSymbolicLink())
        .flatMap((entry) => partsOf(join(path, entry.name)));
    };
    return this.given.filter((path) => existsSync(path)).flatMap(partsOf);
  }
}

function depthAround(path: string, folders: string[]): number {
  const around = folders.filter((folder) => isInside(path, folder));
  return Math.max(0, ...around.map((folder) => folder.length));
}

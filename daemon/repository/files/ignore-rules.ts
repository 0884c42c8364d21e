import ignore, { type Ignore } from "ignore";
import { TEMPORARY_PREFIX } from "./folder";
import { foldersAbove } from "./paths";

/** Dependencies and caches, which are left out even of a repository that forgot to ignore them. */
const ALWAYS_IGNORED = [
  ...["node_modules", ".pnpm-store/", ".nyc_output/", ".eslintcache"],
  ...[".venv/", "__pycache__/", "*.pyc", "*.egg-info/", ".coverage", ".hypothesis/", ".tox/"],
  ...[".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store", `${TEMPORARY_PREFIX}*`],
];

/** A tree's .gitignore files. The deepest one that has a rule for a path decides. */
export class IgnoreRules {
  private static readonly always = matcher().add(ALWAYS_IGNORED);
  private readonly byFolder = new Map<string, Ignore>();

  static alwaysIgnores(path: string): boolean {
    return IgnoreRules.always.ignores(path);
  }

  add(folder: string, text: string): void {
    this.byFolder.set(folder, (this.byFolder.get(folder) ?? matcher()).add(text));
  }

  ignores(path: string, isFolder: boolean): boolean {
    const subject = isFolder ? `${path}/` : path;
    if (IgnoreRules.alwaysIgnores(subject)) return true;

    for (const folder of ["", ...foldersAbove(path)].reverse()) {
      const verdict = this.byFolder
        .get(folder)
        ?.test(subject.slice(folder ? folder.length + 1 : 0));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
}

function matcher(): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

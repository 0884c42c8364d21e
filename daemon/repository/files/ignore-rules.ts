import ignore, { type Ignore } from "ignore";
import { TEMPORARY_PREFIX } from "./folder";
import { isWithin } from "./paths";

/** Dependencies and caches, which are left out even of a repository that forgot to ignore them. */
const ALWAYS_IGNORED = [
  ...["node_modules", ".pnpm-store/", ".nyc_output/", ".eslintcache"],
  ...[".venv/", "__pycache__/", "*.pyc", "*.egg-info/", ".coverage", ".hypothesis/", ".tox/"],
  ...[".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store", `${TEMPORARY_PREFIX}*`],
];

/** The rules of one folder, as plain data that a thread can be sent. */
export interface IgnoreFile {
  folder: string;
  text: string;
}

const compiled = new WeakMap<IgnoreFile, Ignore>();

/** A tree's .gitignore files. The deepest one that has a rule for a path decides. */
export class IgnoreRules {
  private static readonly always = matcher().add(ALWAYS_IGNORED);

  /** From the top down. */
  constructor(private readonly files: IgnoreFile[] = []) {}

  static alwaysIgnores(path: string): boolean {
    return IgnoreRules.always.ignores(path);
  }

  add(folder: string, text: string): void {
    this.files.push({ folder, text });
  }

  ignores(path: string, isFolder: boolean): boolean {
    const subject = isFolder ? `${path}/` : path;
    if (IgnoreRules.alwaysIgnores(subject)) return true;

    for (const file of this.files.toReversed()) {
      const { folder } = file;
      if (path === folder || !isWithin(path, folder)) continue;
      const verdict = rulesOf(file).test(subject.slice(folder ? folder.length + 1 : 0));
      if (verdict.ignored || verdict.unignored) return verdict.ignored;
    }
    return false;
  }
}

function rulesOf(file: IgnoreFile): Ignore {
  const rules = compiled.get(file) ?? matcher().add(file.text);
  compiled.set(file, rules);
  return rules;
}

function matcher(): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

// Finds the repositories that a window has open, and the projects inside them.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";

const MANIFESTS = [
  ...["package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "Gemfile"],
  ...["pom.xml", "build.gradle", "build.gradle.kts", "composer.json"],
];
/** Above real use, so that a window on a huge folder still opens the composer at once. */
const MAX_CHILDREN = 200;

export interface Repository {
  root: string;
  /** Its whole path, if another has the same name. */
  name: string;
  /** False for an open folder that is in no repository. */
  isGit: boolean;
  /** The folder that the window has open, from the root. */
  opened: string;
  /** Folders with a manifest of their own, from the root. */
  projects: string[];
}

export function repositoryAround(path: string): string | undefined {
  if (isRoot(path)) return path;
  return dirname(path) === path ? undefined : repositoryAround(dirname(path));
}

/** The repository around each folder or, failing that, those just inside it and the folder itself. */
export function repositoriesOf(folders: string[]): Repository[] {
  const found = new Map<string, string>();
  for (const folder of folders) {
    const around = repositoryAround(folder);
    const roots = around ? [around] : [...childrenOf(folder).filter(isRoot), folder];
    for (const root of roots.filter((each) => !found.has(each)))
      found.set(root, around ? relative(root, folder) : "");
  }
  const names = [...found.keys()].map((root) => basename(root));
  return [...found].map(([root, opened]) => ({
    root,
    name: names.filter((name) => name === basename(root)).length > 1 ? root : basename(root),
    isGit: isRoot(root),
    opened,
    projects: projectsIn(root),
  }));
}

function projectsIn(root: string): string[] {
  return childrenOf(root)
    .flatMap((child) => (isProject(child) ? child : childrenOf(child).filter(isProject)))
    .map((folder) => relative(root, folder));
}

function isRoot(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

function isProject(folder: string): boolean {
  return MANIFESTS.some((name) => existsSync(join(folder, name)));
}

function childrenOf(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
      .slice(0, MAX_CHILDREN)
      .map(({ name }) => join(folder, name));
  } catch {
    // One that cannot be read has nothing to offer.
    return [];
  }
}

// Finds the user's commit hooks, and tells the files that define them from the agents' code.
import { existsSync } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { type PackageJson, parsePackage, readText } from "../commands/manifest";
import { isWithin } from "../files/paths";
import { type CommitReader, type Difference, MODE, type Version } from "../git/commit-reader";
import { hooksFolders } from "../git/hooks-folder";
import type { CommitStore } from "../snapshots/store";
import type { Step } from "./work";

export const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"];
const LATER_HOOKS = ["post-commit", "pre-push"];
const MAX_FILE_BYTES = 50 * 2 ** 20;
/** Only the first argument, since a later one may be a file that the hook checks. */
const RUNS_A_SCRIPT =
  /(\b(node|tsx|ts-node|python3?|ruby|perl|php|sh|bash|source|bun|(bun|deno|go|uv) run)|(^|\s)\.) +("?\$\([^)]*\)|[^\s-])\S*/gm;
const MANAGERS_KEYS = ["husky", "simple-git-hooks", "lint-staged", "commitlint"];
const MANAGERS_SETTINGS =
  /(^|\/)(\.husky\/.*|\.lefthook\/.*|\.?lefthook(-local)?\.\w+|\.pre-commit-config\.ya?ml|\.overcommit\.yml|\.gitlint|\.(commitlint|lintstaged|husky)rc[\w.]*|(commitlint|lint-staged|husky)\.config\.\w+)$/;

export interface HookFile {
  /** From the checkout's root if it is in the work tree, otherwise from the hooks' folder. */
  path: string;
  isInTree: boolean;
  content: Buffer;
  mode: number;
}

export interface Hooks {
  /** By name, those that Git would run. */
  programs: Map<string, HookFile>;
  /** All that is in their folder, since one may call another, and their managers' settings. */
  files: HookFile[];
  /** The changes to files that define hooks. The hooks run without them. */
  withheld: Difference[];
}

/**
 * As they are on the user's disk, except that a file which `change` touches is as before it.
 * So is one that still stands as any of the `applied` changes left it.
 */
export async function findHooks(
  store: CommitStore,
  change: Step,
  applied: Step[] = [],
): Promise<Hooks> {
  const { user, commits } = store;
  const { own: dir } = await hooksFolders(user);
  const inTree = (file: string) =>
    isWithin(file, user.root) && !isWithin(file, join(user.root, ".git"));
  // Husky keeps stubs in "_", which call the scripts of the same name in the folder above.
  const isHusky = basename(dir) === "_" && inTree(dir);
  const folder = isHusky ? dirname(dir) : dir;
  const differences = await commits.differences(change.base, change.commit);

  const ofOthers = (
    await Promise.all(applied.map((step) => differencesIfKept(store, step)))
  ).flat();

  async function isAgentsVersion(path: string, content: Buffer): Promise<boolean> {
    for (const { after } of ofOthers.filter((each) => each.path === path)) {
      if (after && content.equals(await commits.blob(after.id))) return true;
    }
    return false;
  }

  async function asBefore(path: string): Promise<HookFile | undefined> {
    const before = await commits.entry(change.base, path);
    if (!before) return undefined;
    const mode = before.mode === MODE.executable ? 0o755 : 0o644;
    return { path, isInTree: true, content: await commits.blob(before.id), mode };
  }

  async function load(file: string): Promise<HookFile | undefined> {
    const real = await realpath(file).catch(() => file);
    const isInTree = inTree(real);
    const path = isInTree ? relative(user.root, real) : relative(dir, file);
    if (isInTree && differences.some((each) => each.path === path)) return asBefore(path);
    const stats = await stat(real).catch(() => undefined);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || path.startsWith("../")) return undefined;
    const content = await readFile(real);
    if (isInTree && (await isAgentsVersion(path, content))) return asBefore(path);
    return { path, isInTree, content, mode: stats.mode & 0o777 };
  }

  const programs = new Map<string, HookFile>();
  for (const name of [...COMMIT_HOOKS, ...LATER_HOOKS]) {
    const program = await load(join(dir, name));
    const isIdleStub = isHusky && existsSync(join(dir, "h")) && !(await load(join(folder, name)));
    if (program && program.mode & 0o100 && !isIdleStub) programs.set(name, program);
  }
  const isOwnFolder = programs.size > 0 && folder !== user.root;
  const names = isOwnFolder ? await readdir(folder, { recursive: true }).catch(() => []) : [];
  const settings = (await readdir(user.root)).filter((name) => MANAGERS_SETTINGS.test(name));
  const files = [...programs.values()];
  for (const path of [
    ...names.filter((name) => !name.endsWith(".sample")).map((name) => join(folder, name)),
    ...settings.map((name) => join(user.root, name)),
  ]) {
    const file = await load(path);
    if (file) files.push(file);
  }

  const ownTexts = files.map(({ content }) => content.toString());
  const manifest = parsePackage(await readText(commits, change.base, "package.json"));
  const texts = [...ownTexts, ...hookSettingsIn(manifest, ownTexts)];
  const interpreted = texts.flatMap((text) =>
    [...text.matchAll(RUNS_A_SCRIPT)].map(([call]) => call),
  );
  const definesHooks = ({ path, before }: Difference) => {
    const isScript = before?.mode === MODE.executable || /\.(ba)?sh$/.test(path);
    return (
      MANAGERS_SETTINGS.test(path) ||
      (isOwnFolder && isWithin(join(user.root, path), folder)) ||
      files.some((file) => file.isInTree && file.path === path) ||
      (isScript ? texts : interpreted).some((text) => text.includes(path))
    );
  };
  const withheld = [];
  for (const difference of differences) {
    if (definesHooks(difference) || (await altersHookSettings(commits, difference, ownTexts))) {
      withheld.push(difference);
    }
  }
  return { programs, files, withheld };
}

async function altersHookSettings(commits: CommitReader, change: Difference, hookTexts: string[]) {
  if (basename(change.path) !== "package.json") return false;
  const settingsIn = async (version: Version | null) => {
    const text = version ? (await commits.blob(version.id)).toString() : "";
    return hookSettingsIn(parsePackage(text), hookTexts).join("\n");
  };
  return (await settingsIn(change.before)) !== (await settingsIn(change.after));
}

/** A package.json may hold a manager's settings, and the scripts that the hooks call. */
function hookSettingsIn(manifest: PackageJson, hookTexts: string[]): string[] {
  const settings = JSON.stringify(MANAGERS_KEYS.map((key) => manifest[key]));
  const called = Object.entries(manifest.scripts).filter(([name]) =>
    [settings, ...hookTexts].some((text) => text.includes(name)),
  );
  return [settings, ...called.map(([name, script]) => `${name}: ${String(script)}`)];
}

async function differencesIfKept({ git, commits }: CommitStore, { base, commit }: Step) {
  const ends = await Promise.all([base, commit].map((end) => git.resolveCommit(end)));
  return ends.every(Boolean) ? commits.differences(base, commit) : [];
}

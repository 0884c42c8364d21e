import { posix } from "node:path";
import picomatch from "picomatch";
import { parseDocument } from "yaml";
import * as z from "zod";
import { shellWord } from "../../../host/shell-word";
import { type PackageJson, parsePackage } from "../manifest";
import type { Ecosystem, Project } from "../project";
import { isTestFile } from "../test-files";

const SOURCES = /\.([cm]?[jt]sx?|vue|svelte)$/;
/** What `node --test` would find. */
export const NODE_TEST = /(^|\/)(test\/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?js$/;
const BUN_TEST = /[._](test|spec)\.[jt]sx?$/;
const SAMPLED_TESTS = 10;
const IMPORT = /\b(?:from|import|require)\s*\(?["']([^"']+)["']/g;
const BUILT_PATH = /^(\.\.?\/?)+($|(dist|build|lib|out)\b)/;

type Manager = "npm" | "pnpm" | "yarn" | "bun";

const LOCKFILES: [Manager, string[]][] = [
  ["pnpm", ["pnpm-lock.yaml", "pnpm-workspace.yaml"]],
  ["yarn", ["yarn.lock"]],
  ["bun", ["bun.lock", "bun.lockb"]],
  ["npm", ["package-lock.json", "npm-shrinkwrap.json"]],
];

export interface Package {
  project: Project;
  manifest: PackageJson;
}

export const javascript: Ecosystem = {
  sources: SOURCES,
  async suggest(project) {
    if (!project.find("package.json")) return undefined;
    const own = await packageAt(project);
    const root = await workspaceRootOf(own);
    const members = await membersOf(root);
    const manager = managerOf(root);
    const way = project.wayTo(root.project);
    const atRoot = (command: string | null) =>
      command && way !== "." ? `cd ${shellWord(way)} && ${command}` : command;
    return {
      from: "package.json",
      test: testCommand(manager, own, way === "." ? members : []),
      setup: atRoot(installCommand(manager, root, members)),
      build: atRoot(await buildCommand(manager, own, root, members)),
    };
  },
};

export const deno: Ecosystem = {
  sources: SOURCES,
  async suggest(project) {
    const from = project.find("deno.json", "deno.jsonc");
    const isAlsoForNode = project.find("package.json") && hasTests(await packageAt(project));
    if (!from || isAlsoForNode) return undefined;
    const hasTask = /"tasks"\s*:\s*\{[^]*?"test"\s*:\s*("|\{\s*"(command|desc))/.test(
      await project.read(from),
    );
    return {
      from,
      test: hasTask ? "deno task test" : "deno test --allow-all",
      setup: "deno test --no-run --no-check",
    };
  },
};

export async function packageAt(project: Project): Promise<Package> {
  return { project, manifest: parsePackage(await project.read("package.json")) };
}

const patterns = z.array(z.string());
const workspacesSchema = z
  .union([patterns, z.object({ packages: patterns }).transform(({ packages }) => packages)])
  .catch([]);

/** Each after the packages that it depends on. */
export async function membersOf({ project, manifest }: Package): Promise<Package[]> {
  const forPnpm: unknown = parseDocument(await project.read("pnpm-workspace.yaml")).toJS();
  const globs = [manifest.workspaces, forPnpm]
    .flatMap((listed) => workspacesSchema.parse(listed))
    .map((glob) => glob.replace(/\/$/, ""));
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => glob && !glob.startsWith("!")),
    { ignore },
  );
  const members: Package[] = [];
  for (const path of project.paths.filter((each) => each.endsWith("/package.json"))) {
    const folder = posix.dirname(path);
    if (isMember(folder)) members.push(await packageAt(project.at(folder)));
  }

  const visited = new Set<Package>();
  const ordered: Package[] = [];
  const visit = (member: Package) => {
    if (visited.has(member)) return;
    visited.add(member);
    const { dependencies, devDependencies } = member.manifest;
    const needs = Object.keys({ ...(dependencies as object), ...(devDependencies as object) });
    members.filter((other) => needs.includes(String(other.manifest.name))).forEach(visit);
    ordered.push(member);
  };
  members.forEach(visit);
  return ordered;
}

async function workspaceRootOf(own: Package): Promise<Package> {
  for (const above of own.project.upwards().slice(1)) {
    const candidate = await packageAt(above);
    const members = await membersOf(candidate);
    if (members.some(({ project }) => project.folder === own.project.folder)) return candidate;
  }
  return own;
}

function managerOf({ project, manifest }: Package): Manager {
  const named = LOCKFILES.find(([name]) => manifest.packageManager.startsWith(`${name}@`));
  return (named ?? LOCKFILES.find(([, files]) => project.find(...files)))?.[0] ?? "npm";
}

function installCommand(manager: Manager, { project, manifest }: Package, members: Package[]) {
  switch (manager) {
    case "pnpm":
      return project.find("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : "pnpm install";
    case "yarn":
      if (!project.find("yarn.lock")) return "yarn install";
      return isModernYarn(project) ? "yarn install --immutable" : "yarn install --frozen-lockfile";
    case "bun":
      return "bun install";
    case "npm": {
      if (project.find("package-lock.json", "npm-shrinkwrap.json")) return "npm ci";
      const needs = manifest.dependencies ?? manifest.devDependencies ?? manifest.scripts.prepare;
      return needs || members.length > 0 ? "npm install --no-package-lock" : null;
    }
  }
}

function isModernYarn(project: Project): boolean {
  return project.find(".yarnrc.yml") !== undefined;
}

function hasTests({ manifest }: Package): boolean {
  const script = manifest.scripts.test;
  return typeof script === "string" && !script.includes("no test specified");
}

function testCommand(manager: Manager, own: Package, members: Package[]): string | null {
  // `bun test` is Bun's own runner, and not the script.
  if (hasTests(own)) return manager === "bun" ? "bun run test" : `${manager} test`;
  if (members.some(hasTests)) return inEachMember(manager, own, "test");
  if (manager === "bun" && own.project.match(BUN_TEST)) return "bun test";
  return own.project.match(NODE_TEST) ? "node --test" : null;
}

function inEachMember(manager: Manager, root: Package, script: string): string {
  if (manager === "pnpm") return `pnpm --recursive run ${script}`;
  if (manager === "bun") return `bun run --filter '*' ${script}`;
  const isModern = manager === "yarn" && isModernYarn(root.project);
  return isModern
    ? `yarn workspaces foreach --all --topological run ${script}`
    : `npm run ${script} --workspaces --if-present`;
}

/** Only where a package is loaded from files that are in no commit, and nothing else makes them. */
async function buildCommand(manager: Manager, own: Package, root: Package, members: Package[]) {
  const { scripts } = own.manifest;
  const buildsAnyway = [scripts.pretest, scripts.test, scripts.prepare].some(
    (script) => typeof script === "string" && /\bbuild\b/.test(script),
  );
  if (buildsAnyway || ![root, ...members].some(isLoadedFromBuild)) return null;
  if (members.length === 0 && !(await testsLoadBuild(own))) return null;
  if (root.manifest.scripts.build) return `${manager} run build`;
  const builds = members.filter(isLoadedFromBuild).map(({ project }) => {
    return `(cd ${shellWord(root.project.wayTo(project))} && ${manager} run build)`;
  });
  return builds.join(" && ") || null;
}

function isLoadedFromBuild({ project, manifest }: Package): boolean {
  const { main, exports, bin, scripts } = manifest;
  const entries = JSON.stringify([main, exports, bin]).match(/[\w./-]+\.[cm]?js(?=")/g) ?? [];
  const isMissing = (entry: string) => !project.find(posix.normalize(entry));
  return scripts.build !== undefined && entries.some(isMissing);
}

/** Whether its tests import the package as its users do, and not its sources. */
async function testsLoadBuild({ project, manifest }: Package): Promise<boolean> {
  const tests = project.paths.filter((path) => isTestFile(path) && SOURCES.test(path));
  const texts = await Promise.all(tests.slice(0, SAMPLED_TESTS).map((path) => project.read(path)));
  const imports = texts.flatMap((text) => [...text.matchAll(IMPORT)].map(([, name = ""]) => name));
  return imports.some((name) => name === manifest.name || BUILT_PATH.test(name));
}

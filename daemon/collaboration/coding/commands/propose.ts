import type { CommitReader } from "../git/commit-reader";
import { parsePackage, readText } from "./manifest";

export interface Proposal {
  test: string;
  /** Null if there is nothing to install. */
  setup: string | null;
  /** The file that suggested it; null for the default. */
  from: string | null;
}

interface Project {
  paths: string[];
  /** The first of these that is at the root. */
  find(...names: string[]): string | undefined;
  read(name: string): Promise<string>;
}

/** Test and set-up commands for the user to accept, from the files at a commit's root. */
export async function proposeCommands(commits: CommitReader, commit: string): Promise<Proposal> {
  const paths = (await commits.entries(commit)).map(({ path }) => path);
  const project: Project = {
    paths,
    find: (...names) => names.find((name) => paths.includes(name)),
    read: (name) => readText(commits, commit, name),
  };
  const node = await nodeCommands(project);
  if (node.test) return { ...node, test: node.test };

  const cargo = project.find("Cargo.toml");
  if (cargo) return { test: "cargo test --offline", setup: "cargo fetch", from: cargo };
  const go = project.find("go.mod");
  if (go) return { test: "go test ./...", setup: "go mod download", from: go };
  const python = await pythonCommands(project);
  if (python) return python;
  const makefile = project.find("GNUmakefile", "makefile", "Makefile");
  const rules = makefile ? await project.read(makefile) : "";
  const target = ["test", "check"].find((name) =>
    new RegExp(`^${name}\\s*:(?!=)`, "m").test(rules),
  );
  if (makefile && target) return { test: `make ${target}`, setup: node.setup, from: makefile };
  return { ...node, test: "node --test" };
}

async function nodeCommands(project: Project) {
  const from = project.find("package.json") ?? null;
  const manifest = parsePackage(from ? await project.read(from) : "");
  const uses = (name: string, lockfile: string) =>
    project.find(lockfile) ?? manifest.packageManager.startsWith(`${name}@`);

  let manager = "npm";
  let setup: string | null = null;
  if (uses("pnpm", "pnpm-lock.yaml")) {
    manager = "pnpm";
    setup = project.find("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : "pnpm install";
  } else if (uses("yarn", "yarn.lock")) {
    manager = "yarn";
    // Yarn 2 and later would keep the packages in a home folder that the tests do not get.
    setup = project.find(".yarnrc.yml")
      ? "YARN_ENABLE_GLOBAL_CACHE=false yarn install --immutable"
      : "yarn install --frozen-lockfile";
  } else if (project.find("package-lock.json", "npm-shrinkwrap.json")) {
    setup = "npm ci";
  } else if (manifest.dependencies ?? manifest.devDependencies ?? manifest.workspaces) {
    setup = "npm install --no-package-lock";
  }

  const script = manifest.scripts.test;
  const hasScript = typeof script === "string" && !script.includes("no test specified");
  return { test: hasScript ? `${manager} test` : null, setup, from };
}

async function pythonCommands(project: Project): Promise<Proposal | undefined> {
  if (project.find("uv.lock")) {
    const runner = (await project.read("uv.lock")).includes('name = "pytest"')
      ? "pytest"
      : "unittest";
    const test = `uv run --no-sync python -m ${runner}`;
    return { test, setup: "uv sync --frozen --all-extras", from: "uv.lock" };
  }

  const requirements = project.paths.filter((path) =>
    /^((dev|test)[-_])?requirements([-_/](dev|tests?))?\.txt$/.test(path),
  );
  const manifest = project.find("pyproject.toml", "setup.py");
  const from =
    manifest ??
    requirements[0] ??
    project.find("pytest.ini", "tox.ini", "conftest.py") ??
    project.paths.find((path) => /^(tests?\/)?(test_[\w-]*|[\w-]*_test)\.py$/.test(path));
  if (!from) return undefined;

  const installs = requirements.map((file) => `-r ${file}`);
  const pyproject = await project.read("pyproject.toml");
  if (project.find("setup.py") ?? /^\[(project|build-system)\]/m.test(pyproject)) {
    const extras = /^\[project\.optional-dependencies\]([^]*?)(?=^\[|(?![^]))/m.exec(
      pyproject,
    )?.[1];
    const extra = /^(tests?|testing|dev)\s*=/m.exec(extras ?? "")?.[1];
    installs.push(extra ? `-e '.[${extra}]'` : "-e .");
  }
  if (installs.length === 0) return { test: "python3 -m pytest", setup: null, from };
  return {
    test: ".venv/bin/python -m pytest",
    setup: `python3 -m venv .venv && .venv/bin/python -m pip install pytest ${installs.join(" ")}`,
    from,
  };
}

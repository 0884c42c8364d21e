import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { execa } from "execa";
import { parse } from "smol-toml";
import which from "which";
import * as z from "zod";
import { namesIn, pathsIn, readOptional } from "../../../host/read";
import { shellWord } from "../../../host/shell-word";
import { isWithin } from "../../files/paths";
import type { Ecosystem, Machine, Project } from "../project";

export const PYTHON_TEST = /(^|\/)(test_[\w-]*|[\w-]*_test|tests?)\.py$/;
export const ENVIRONMENT_NAMES = [".venv", "venv", "env", ".env", ".conda"];
const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_/](dev|tests?))?\.txt$/;
const FOR_TESTS = ["test", "tests", "testing"];
const LIST_INSTALLED =
  "import importlib.metadata as m; print(*(d.metadata['Name'] for d in m.distributions()))";

const requirements = z.array(z.unknown()).catch([]);
const byGroup = z.record(z.string(), requirements).catch({});
const pyprojectSchema = z.object({
  project: z.object({ dependencies: requirements, "optional-dependencies": byGroup }).optional(),
  "dependency-groups": byGroup,
  "build-system": z.object({ requires: requirements }).optional(),
  tool: z
    .object({ poetry: z.object({ dependencies: z.looseObject({}).optional() }).optional() })
    .optional(),
});
type Pyproject = z.output<typeof pyprojectSchema>;

export const python: Ecosystem = {
  sources: /\.pyx?$/,
  async suggest(project, machine) {
    const from =
      project.find("uv.lock", "poetry.lock", "pyproject.toml", "setup.py", "setup.cfg") ??
      project.match(REQUIREMENTS) ??
      project.find("pytest.ini", "tox.ini", "environment.yml", "manage.py");
    return from === undefined ? undefined : { from, ...(await pythonCommands(project, machine)) };
  },
};

/** An environment that the user works in comes first: it is what their terminal tests with. */
export async function pythonCommands(project: Project, machine: Machine) {
  const pyproject = readPyproject(await project.read("pyproject.toml"));
  const inUse = (program: string, installed: Set<string>) => {
    // Without this, tests would import an installed copy and not the sources.
    const sources = project.match(/^src\/.*\.py$/) ? "PYTHONPATH=src " : "";
    return { test: `${sources}${shellWord(program)} ${runner(project, installed)}`, setup: null };
  };

  const needed = await neededPackages(project, pyproject);
  const inCheckout = environmentInCheckout(project, machine);
  if (inCheckout) {
    return inUse(join(inCheckout.way, "bin/python"), await installedIn(inCheckout.prefix));
  }
  const onPath = await pythonOnPath(machine);
  const isComplete = needed.every((name) => onPath?.installed.has(name));
  if (onPath && isComplete) return inUse(onPath.program, onPath.installed);

  const root = project.upwards().find((each) => each.find("uv.lock", "poetry.lock"));
  const lockfile = root?.find("uv.lock", "poetry.lock");
  if (root && lockfile) {
    const locked = (await root.read(lockfile)).matchAll(/^name = "(.+)"/gm);
    const run = runner(project, new Set([...locked].map(([, name = ""]) => name)));
    // uv installs only the group `dev` unless it is told otherwise.
    const groups = FOR_TESTS.filter((name) => name in pyproject["dependency-groups"]);
    const sync = ["uv sync --frozen --all-extras", ...groups].join(" --group ");
    return lockfile === "uv.lock"
      ? { test: `uv run --no-sync python ${run}`, setup: sync }
      : { test: `.venv/bin/python ${run}`, setup: POETRY };
  }
  const test = `.venv/bin/python ${runner(project, new Set(["pytest"]))}`;
  const isOldPoetry = pyproject.tool?.poetry && !pyproject.project;
  return { test, setup: isOldPoetry ? POETRY : pipCommand(project, pyproject) };
}

const POETRY = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --all-extras";

function runner(project: Project, installed: Set<string>): string {
  if (project.find("manage.py") && !installed.has("pytest-django")) return "manage.py test";
  if (installed.has("pytest")) return "-m pytest";
  const folder = ["tests", "test"].find((name) =>
    project.match(new RegExp(`^${name}/test.*\\.py$`)),
  );
  const isPackage = folder === undefined || project.find(`${folder}/__init__.py`);
  return isPackage ? "-m unittest" : `-m unittest discover -s ${folder}`;
}

function readPyproject(text: string): Pyproject {
  try {
    return pyprojectSchema.parse(parse(text));
  } catch {
    return pyprojectSchema.parse({});
  }
}

/** What the project and its tests declare. Linters and the like, in a `dev` group, do not count. */
async function neededPackages(project: Project, pyproject: Pyproject): Promise<string[]> {
  const groups = {
    ...pyproject.project?.["optional-dependencies"],
    ...pyproject["dependency-groups"],
  };
  const setupText = (await project.read("setup.py")) + (await project.read("setup.cfg"));
  const inSetup = /install_requires\s*=\s*(\[[^\]]*\]|(\n[ \t]+.*)+)/.exec(setupText)?.[1] ?? "";
  const aTest = await project.read(project.match(PYTHON_TEST) ?? "");
  const lines = [
    ...(pyproject.project?.dependencies ?? []),
    ...FOR_TESTS.flatMap((name) => groups[name] ?? []),
    ...Object.keys(pyproject.tool?.poetry?.dependencies ?? {}).filter((name) => name !== "python"),
    ...(await project.read("requirements.txt")).split("\n"),
    ...inSetup.replace(/["'[]/g, "\n").split("\n"),
    ...(/\bunittest\b|django\.test/.test(aTest) && !aTest.includes("pytest") ? [] : ["pytest"]),
  ];
  // One with a marker is only for some platforms, and coverage is not needed to run tests.
  return lines
    .filter((line): line is string => typeof line === "string" && !line.includes(";"))
    .flatMap((line) => /^\s*([A-Za-z][\w.-]*)/.exec(line)?.[1] ?? [])
    .map(normalName)
    .filter((name) => name !== "coverage");
}

function normalName(name: string): string {
  return name.toLowerCase().replace(/[._-]+/g, "-");
}

export function isEnvironment(prefix: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((marker) => existsSync(join(prefix, marker)));
}

function environmentInCheckout(project: Project, { checkout }: Machine) {
  const places = project.upwards().flatMap((above) =>
    ENVIRONMENT_NAMES.map((name) => ({
      way: posix.join(project.wayTo(above), name),
      prefix: join(checkout, above.folder, name),
    })),
  );
  return places.find(({ prefix }) => isEnvironment(prefix));
}

/** With those of its base, if it was made with `--system-site-packages`. */
async function installedIn(prefix: string): Promise<Set<string>> {
  const settings = await readOptional(join(prefix, "pyvenv.cfg"));
  const seesBase = /^include-system-site-packages *= *true/im.test(settings);
  const baseBin = seesBase ? /^home *= *(.+)/m.exec(settings)?.[1] : undefined;
  const folders = [prefix, ...(baseBin ? [dirname(baseBin)] : [])]
    .flatMap((each) => pathsIn(join(each, "lib")))
    .flatMap((library) => [join(library, "site-packages"), join(library, "dist-packages")]);
  const records = folders.flatMap(namesIn).filter((name) => name.endsWith("-info"));
  return new Set(records.map((name) => normalName(name.split("-", 1).join())));
}

async function pythonOnPath({ checkout, searchPath }: Machine) {
  const found = await which("python3", { path: searchPath, nothrow: true });
  if (!found || !isAbsolute(found) || isWithin(found, checkout)) return undefined;
  const options = { cwd: "/", reject: false, timeout: 20_000, env: { PATH: searchPath } };
  const { stdout } = await execa(found, ["-c", LIST_INSTALLED], options);
  // By its whole path, an environment is still found when another one has been activated.
  const program = isEnvironment(dirname(dirname(found))) ? found : "python3";
  return { program, installed: new Set(stdout.split(/\s+/).map(normalName)) };
}

function pipCommand(project: Project, pyproject: Pyproject): string {
  const groups = pyproject["dependency-groups"];
  const group = [...FOR_TESTS, "dev"].find((name) => name in groups);
  const named = [
    ...(group ? (groups[group] ?? []) : []),
    ...(pyproject["build-system"]?.requires ?? []),
  ];
  const installs = [
    ...new Set(["pytest", ...named.filter((line) => typeof line === "string").map(shellWord)]),
    ...project.paths.filter((path) => REQUIREMENTS.test(path)).map((file) => `-r ${file}`),
  ];
  if (project.find("setup.py") ?? pyproject.project ?? pyproject["build-system"]) {
    const extras = pyproject.project?.["optional-dependencies"] ?? {};
    const extra = [...FOR_TESTS, "dev"].find((name) => name in extras);
    installs.push(extra ? `-e '.[${extra}]'` : "-e .");
  }
  return `python3 -m venv .venv && .venv/bin/python -m pip install ${installs.join(" ")}`;
}

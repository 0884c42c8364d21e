import { posix } from "node:path";
import picomatch from "picomatch";
import { parsePackage } from "./manifest";
import type { Project } from "./project";
import { isNamedAsTest } from "./test-files";

const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|npm-run-all|run-[sp]|concurrently|turbo|lerna|nx|node)$/;
const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl)$/;
const TASK_FILES: Record<string, RegExp | undefined> = {
  make: /(^|\/)((GNUm|M|m)akefile|.*\.mk)$/,
  just: /(^|\/)\.?[Jj]ustfile$/,
  tox: /^tox\.(ini|toml)$/,
  nox: /^noxfile\.py$/,
};
const SHELL_TEXT = /(^|\/)[^./]+$|\.(sh|bash|mk)$/;

export interface TestScript {
  /** Names of package.json scripts that may run, in any package. */
  scripts: Set<string>;
  /** Files that are run as programs. */
  files: Set<string>;
}

/**
 * Follows a test command through package scripts, Makefiles and shell scripts. It reads words, not
 * shell grammar, and errs towards including too much.
 */
export async function traceTestScript(
  command: string,
  start: string,
  root: Project,
): Promise<TestScript> {
  const { paths } = root;
  const exists = new Set(paths);
  const packages = [];
  for (const path of paths.filter((path) => posix.basename(path) === "package.json")) {
    packages.push({ folder: posix.dirname(path), ...parsePackage(await root.read(path)) });
  }

  const traced: TestScript = { scripts: new Set(), files: new Set() };
  const pending = [{ text: command, folder: start || "." }];
  const known = new Set(packages.flatMap(({ scripts }) => Object.keys(scripts)));
  for (const { text, folder } of pending) {
    const commands = text.split(/[;&|\n()`]/).map(wordsOf);
    const cds = commands.filter(([first]) => first === "cd").map(([, to = "."]) => to);
    const folders = [".", folder, ...cds.map((to) => posix.join(folder, to))];

    for (const name of commands.flatMap((words) => scriptsNamed(words, known))) {
      if (traced.scripts.has(name)) continue;
      traced.scripts.add(name);
      for (const { scripts, folder } of packages) {
        if (typeof scripts[name] === "string") pending.push({ text: scripts[name], folder });
      }
    }

    const programs = commands
      .flatMap(programsNamed)
      .flatMap((word) => folders.map((from) => posix.join(from, word)))
      .filter((path) => exists.has(path) && !isNamedAsTest(path));
    const taskFiles = Object.entries(TASK_FILES)
      .filter(([tool]) => commands.some((words) => words.includes(tool)))
      .flatMap(([, pattern]) => paths.filter((path) => pattern?.test(path)));
    for (const path of [...programs, ...taskFiles]) {
      if (traced.files.has(path)) continue;
      traced.files.add(path);
      if (SHELL_TEXT.test(path))
        pending.push({ text: await root.read(path), folder: posix.dirname(path) });
    }
  }
  return traced;
}

/** Without quotes, make's `@`, and the assignments and wrappers that come before a program. */
function wordsOf(command: string): string[] {
  const words = command.split(/[\s"']+/).map((word) => word.replace(/^@/, ""));
  const start = words.findIndex(
    (word) => !/^(\w+=.*|exec|env|cross-env|time|then|do|)$/.test(word),
  );
  return start < 0 ? [] : words.slice(start).filter(Boolean);
}

function scriptsNamed(words: string[], known: Set<string>): string[] {
  const runner = words.findIndex((word) => SCRIPT_RUNNER.test(word));
  if (runner < 0 || (words[runner] === "node" && !words.includes("--run"))) return [];
  return words
    .slice(runner + 1)
    .map((word) => (/^(t|tst)$/.test(word) ? "test" : word.replace(/^npm:/, "")))
    .flatMap((word) => (/^[\w:-]*\*{1,2}$/.test(word) ? [...known].filter(matching(word)) : word))
    .flatMap((name) => [name, `pre${name}`, `post${name}`])
    .filter((name) => known.has(name));
}

function matching(glob: string): (name: string) => boolean {
  const isMatch = picomatch(glob);
  return (name) => isMatch(name);
}

function programsNamed(words: string[]): string[] {
  const interpreter = words.findIndex((word) => INTERPRETER.test(posix.basename(word)));
  const args = interpreter < 0 ? [] : words.slice(interpreter + 1);
  // `python -m pytest` would run a pytest.py at the root instead of pytest.
  const module = args[0] === "-m" ? args[1]?.replaceAll(".", "/") : undefined;
  const run = module
    ? [`${module}.py`, `${module}/__main__.py`]
    : args.map((arg) => arg.replace(/^--[\w-]+=/, ""));
  return [...words.slice(0, 1), ...run];
}

import { join } from "node:path";
import { shellWord } from "../../host/shell-word";
import { packageAt } from "../commands/ecosystems/javascript";
import type { Project } from "../commands/project";

const RUNS_SCRIPT = /^(npm|pnpm|yarn|bun run)(?: run)? ([\w:.-]+)$/;
const MAX_SCRIPT_DEPTH = 5;

interface Switch {
  runner: string;
  /** The user has chosen a reporter, and the runner takes only one. */
  unless?: RegExp;
  flags(file: (name: string) => string): string;
}

const SWITCHES: Switch[] = [
  {
    runner: "vitest",
    flags: (file) => `--reporter=default --reporter=junit --outputFile.junit=${file("vitest.xml")}`,
  },
  { runner: "jest", flags: (file) => `--json --outputFile=${file("jest.json")}` },
  { runner: "mocha", unless: /\s(-R|--reporter)\b/, flags: () => "--reporter tap" },
  { runner: "ava", unless: /--tap|--verbose/, flags: () => "--tap" },
  {
    runner: "bun test",
    unless: /--reporter/,
    flags: (file) => `--reporter=junit --reporter-outfile=${file("bun.xml")}`,
  },
  { runner: "deno test", unless: /--junit/, flags: (file) => `--junit-path=${file("deno.xml")}` },
  {
    runner: "ctest",
    unless: /--output-junit/,
    flags: (file) => `--output-junit ${file("ctest.xml")}`,
  },
  { runner: "go test", unless: /-json|-args/, flags: () => "-count=1 -json" },
];

/** The test command, with what makes its runner give a result for each test, in `reportsDir`. */
export async function withReporting(test: string, project: Project, reportsDir: string) {
  const file = (name: string) => shellWord(join(reportsDir, name));
  const { scripts } = (await packageAt(project)).manifest;
  const env: Record<string, string> = {
    PYTEST_ADDOPTS: `--junitxml=${file("pytest.xml")} --continue-on-collection-errors`,
  };
  const allText = [test, ...Object.values(scripts)].join("\n");
  if (/\b(node|tsx)\b.*--test\b/.test(allText) && !allText.includes("--test-reporter")) {
    env.NODE_OPTIONS = "--test-reporter=tap";
  }

  // Flags are passed on only to the last step of a script, and npm wants `--` before them.
  let step = lastStepOf(test);
  let separators = "";
  for (let depth = 0; depth < MAX_SCRIPT_DEPTH && !/\bcd /.test(test); depth++) {
    const [, manager, name = ""] = RUNS_SCRIPT.exec(step) ?? [];
    const script = scripts[name];
    if (typeof script !== "string") break;
    if (manager === "npm") separators += "-- ";
    step = lastStepOf(script);
  }
  const isPlain = !/[|<>)}#`]|\s--(\s|$)|\b(npm|pnpm|yarn) (?!exec|vitest|jest|mocha|ava)/.test(
    step,
  );
  // Whole words, so that a file or an option that is named like a runner does not count.
  const words = step.split(/\s+/).map((word) => word.replace(/^.*\/\.?bin\/|\.js$/g, ""));
  const chosen = SWITCHES.find(
    ({ runner, unless }) => ` ${words.join(" ")} `.includes(` ${runner} `) && !unless?.test(step),
  );
  const flags = chosen && isPlain ? ` ${separators}${chosen.flags(file)}` : "";
  return { command: test.trim() + flags, env, steps: stepsOf(test, scripts) };
}

function lastStepOf(command: string): string {
  return (
    command
      .trim()
      .split(/&&|;|\n/)
      .at(-1) ?? ""
  ).trim();
}

/** The steps that a failure of the one before would skip, with the package's scripts written out. */
function stepsOf(command: string, scripts: Record<string, unknown>, depth = 0): string[] {
  return command.split("&&").flatMap((step) => {
    const name = RUNS_SCRIPT.exec(step.trim())?.[2] ?? "";
    if (typeof scripts[name] !== "string" || depth === MAX_SCRIPT_DEPTH) return [step];
    return [scripts[name], scripts[`post${name}`]]
      .filter((script) => typeof script === "string")
      .flatMap((script) => stepsOf(script, scripts, depth + 1));
  });
}

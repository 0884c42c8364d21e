// Runs the contract suite on other releases than the pinned ones: by default the oldest that is
// supported and the newest that is published, or else those that are named, as in `codex@0.170.0`.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";

const PROGRAMS = {
  codex: { packageName: "@openai/codex", suite: "Codex" },
  claude: { packageName: "@anthropic-ai/claude-code", suite: "Claude Code" },
  pi: { packageName: "@earendil-works/pi-coding-agent", suite: "Pi" },
};
const oldest = JSON.parse(readFileSync("daemon/workers/oldest-versions.json", "utf8"));
const usual = Object.keys(PROGRAMS).flatMap((name) => [
  `${name}@${oldest[name]}`,
  `${name}@latest`,
]);

async function install(packageName, wanted) {
  const { stdout: version } = await execa("npm", ["view", `${packageName}@${wanted}`, "version"]);
  const cwd = resolve(
    "test/support/agent-programs/node_modules/.cache/releases",
    packageName,
    version,
  );
  mkdirSync(cwd, { recursive: true });
  writeFileSync(
    join(cwd, "package.json"),
    JSON.stringify({ dependencies: { [packageName]: version } }),
  );
  await execa("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd });
  return { version, modules: join(cwd, "node_modules") };
}

/** A run in which every test was skipped has shown nothing. */
async function passes(suite, modules) {
  const report = join(modules, "..", "report.json");
  const selection = ["--project", "real", "test/workers/contract-", "-t", `^${suite}`];
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
  const { failed } = await execa("vitest", ["run", ...selection, ...reporters], {
    env: { AGENT_BRIDGE_TEST_AGENT_MODULES: modules, AGENT_BRIDGE_TEST_FULL: "1" },
    preferLocal: true,
    stdio: "inherit",
    reject: false,
  });
  return !failed && JSON.parse(readFileSync(report, "utf8")).numPassedTests > 0;
}

const lines = [];
for (const release of process.argv.length > 2 ? process.argv.slice(2) : usual) {
  const [name, wanted = "latest"] = release.split("@");
  if (!Object.hasOwn(PROGRAMS, name)) throw new Error(`Name codex, claude or pi, not "${name}".`);
  const { version, modules } = await install(PROGRAMS[name].packageName, wanted);
  // An older Codex does not know the model of the suite's code-mode rows.
  const rows = wanted === "latest" ? "\\b" : ":";
  const passed = await passes(PROGRAMS[name].suite + rows, modules);
  lines.push(`${name} ${version}: ${passed ? "passed" : "FAILED"}`);
  if (!passed) process.exitCode = 1;
}
console.log(lines.join("\n"));

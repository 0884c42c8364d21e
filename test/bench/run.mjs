import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as os from "node:os";
import { basename, join } from "node:path";
import { Argument, Command, Option } from "commander";
import { execa } from "execa";

const SUFFIX = ".measure.ts";
const VITEST = [
  "node_modules/vitest/vitest.mjs",
  "run",
  "--config",
  "test/bench/vitest.config.mjs",
];

/** What users wait for comes first. */
const LEADING = ["depth", "start", "load"];

const found = readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith(SUFFIX))
  .map((name) => name.slice(0, -SUFFIX.length));
const available = [...new Set([...LEADING, ...found])];

const command = new Command("npm run bench --")
  .addArgument(new Argument("[measurements...]", "by default, all").choices(available))
  .option("--only <pattern>", "only the cases with this in their name, such as Codex")
  .option("--small", "fewer samples and less data")
  .addOption(new Option("--smoke", "just enough to show that it works").conflicts("small"))
  .option("--also <node>", "repeat the storage-bound cases on this Node, such as Node 20")
  .option("--no-build", "measure dist/ as it is")
  .parse();
const options = command.opts();
const size = ["smoke", "small"].find((name) => options[name]) ?? "full";
const chosen = command.args.length > 0 ? command.args : available;

/** Standard output is kept for the tables. */
async function measureOn(node, resultsFile, isRepeat) {
  const files = chosen.map((name) => `test/bench/${name}${SUFFIX}`);
  const filter = options.only ? ["--testNamePattern", options.only] : [];
  const opensEditor = chosen.includes("extension");
  const run = { size, resultsFile, isRepeat, build: options.build, opensEditor };
  const { failed } = await execa(node, [...VITEST, ...files, ...filter], {
    env: { AGENT_BRIDGE_BENCH: JSON.stringify(run) },
    stdio: ["ignore", 2, 2],
    reject: false,
  });
  if (failed) process.exitCode = 1;
}

function markdownTable(rows) {
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => "---"), ...rows.map(Object.values)];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function printTables(resultsFile) {
  const results = readFileSync(resultsFile, "utf8").split("\n").filter(Boolean).map(JSON.parse);
  const placeOf = ({ file }) => available.indexOf(basename(file, SUFFIX));
  results.sort((one, other) => placeOf(one) - placeOf(other));
  for (const title of new Set(results.map(({ table }) => table))) {
    const rows = results.filter(({ table }) => table === title).map(({ row }) => row);
    console.log(`### ${title}\n\n${markdownTable(rows)}\n`);
  }
}

function describeMachine() {
  const processors = `${os.availableParallelism()} × ${os.cpus()[0].model}`;
  return `${processors}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ${os.type()} ${os.arch()}`;
}

if (process.platform !== "linux") command.error("The benchmark reads /proc, so it needs Linux.");
const [loadBefore] = os.loadavg();

const folder = mkdtempSync(join(os.tmpdir(), "bridge-bench-"));
const resultsFile = join(folder, "results.jsonl");
try {
  writeFileSync(resultsFile, "");
  await measureOn(process.execPath, resultsFile, false);
  if (options.also) await measureOn(options.also, resultsFile, true);
  printTables(resultsFile);
} finally {
  rmSync(folder, { recursive: true });
}
console.log(
  `Size ${size}, in ${Math.round(process.uptime())} s, on Node ${process.versions.node}: ` +
    `${describeMachine()}. The load average before it was ${loadBefore.toFixed(1)}.`,
);

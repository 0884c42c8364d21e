import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { CommandRun } from "../../daemon/protocol/coding";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { NODE_PROJECT } from "../support/coding-script";
import { PROJECT_ROOT, testBridge } from "../support/daemon";
import { TestRepository, writeFiles } from "../support/git-repository";
import { CORRECT_ADD } from "../support/modes";
import { scratchFolder } from "../support/scratch";
import { ScriptedAgent } from "../support/scripted-worker";
import { median, megabytes, ms, ratio, timed } from "./support/figures";
import { measure, report, sized } from "./support/run";
import { completeRun, playing } from "./support/seats";
import { calm } from "./support/usage";

const ROUNDS = sized({ full: 2, small: 1, smoke: 1 });
const NETWORK = /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS|npm_config_registry)$/i;
const IS_SMOKE = sized({ full: false, small: false, smoke: true });
const ownFile = (name: string) => readFileSync(join(PROJECT_ROOT, name), "utf8");

/** So that no sample pays for writing the files of the one before it. */
async function flushDisk(): Promise<void> {
  if (!IS_SMOKE) await execa("sync");
}

const RUNNER = IS_SMOKE ? "node:test" : "vitest";
const forRunner = (test: string) => test.replace("node:test", RUNNER);
const { regressionTest } = NODE_PROJECT;
const BUG = {
  ...NODE_PROJECT,
  regressionTest: { ...regressionTest, content: forRunner(regressionTest.content) },
};

/** A file with several names counts once. */
async function diskUse(...folders: string[]): Promise<number> {
  const { stdout } = await execa("du", ["-scB1", ...folders], { reject: false });
  return parseInt(stdout.split("\n").at(-1)!);
}

/** It has this project's own dependencies, from the registry. The smoke test's has none. */
function project() {
  const { devDependencies, name, version } = JSON.parse(ownFile("package.json"));
  const test = IS_SMOKE ? "node --test" : "vitest run";
  const dependencies = IS_SMOKE ? {} : { devDependencies };
  const repo = new TestRepository();
  repo.commit({
    "package.json": JSON.stringify({ name, version, ...dependencies, scripts: { test } }),
    "package-lock.json": IS_SMOKE ? '{ "lockfileVersion": 3 }' : ownFile("package-lock.json"),
    "add.mjs": BUG.files["add.mjs"],
    "zero.test.mjs": forRunner(BUG.files["zero.test.mjs"]),
    ".gitignore": "node_modules\n",
  });
  return repo;
}

/** Where a first run's time went: to its two commands, and to the daemon around them. */
function phasesOf([setUp, tests]: CommandRun[], startedAt: number, wholeMs: number) {
  return {
    "Before set-up": setUp.startedAt - startedAt,
    "Set-up": setUp.durationMs,
    "Keeping its result": tests.startedAt - setUp.startedAt - setUp.durationMs,
    Tests: tests.durationMs,
    "After the tests": startedAt + wholeMs - tests.startedAt - tests.durationMs,
  };
}

interface Sample {
  readyMs: number;
  doneMs: number;
  installs: number;
  diskBytes: number;
}

/** Install and test, make the same change, and test again. The second time, it is installed. */
async function byHand(env: object): Promise<Sample[]> {
  const { root } = project();
  const home = scratchFolder();
  const shell = (command: string) =>
    execa("sh", ["-c", command], { cwd: root, env: { ...env, HOME: home }, extendEnv: false });
  const samples: Sample[] = [];
  for (const installs of [1, 0]) {
    const diskBefore = await diskUse(root, home);
    await flushDisk();
    const readyMs = await timed(() => shell(installs ? "npm ci && npm test" : "npm test"));
    writeFiles(root, { "add.mjs": CORRECT_ADD, [regressionTest.path]: BUG.regressionTest.content });
    const doneMs = readyMs + (await timed(() => shell("npm test")));
    samples.push({
      readyMs,
      doneMs,
      installs,
      diskBytes: (await diskUse(root, home)) - diskBefore,
    });
  }
  return samples;
}

/** A first run and a later one, with agents that answer at once. */
async function byBridge(env: Record<string, string>) {
  const bridge = testBridge({ env });
  const agent = new ScriptedAgent(join(bridge.home, "agent"), playing("fix", BUG));
  bridge.writeConfig({ agents: { one: agent.section(), two: agent.section() } });
  const client = await bridge.connect();
  const repo = project();
  const samples = [];
  for (const note of ["First", "Later"]) {
    repo.commit({ "NOTES.md": note });
    const diskBefore = await diskUse(bridge.paths.stateDir);
    await flushDisk();
    const startedAt = Date.now();
    const request = { mode: "collaborative_coding", repository: repo.root, goal: "Fix add()" };
    const { id, code } = await completeRun(client, request);
    const doneMs = Date.now() - startedAt;
    const { turns } = await client.call(collaborationMethods.turns, { id });
    const readyMs = turns[0].startedAt - startedAt;
    const installs = code!.runs.filter(({ purpose }) => purpose === "setup").length;
    await calm(bridge);
    const diskBytes = (await diskUse(bridge.paths.stateDir)) - diskBefore;
    const phases = () => phasesOf(code!.runs, startedAt, readyMs);
    samples.push({ readyMs, doneMs, installs, diskBytes, phases });
  }
  return samples;
}

measure("the waits and the disk of a coding run", async () => {
  const network = Object.entries(process.env).filter(([name]) => NETWORK.test(name));
  const env = {
    ...Object.fromEntries(network),
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    rounds.push({ hand: await byHand(env), bridge: await byBridge(env) });
  }

  for (const [index, name] of ["First", "Later"].entries()) {
    const of = (side: "hand" | "bridge", figure: keyof Sample) =>
      rounds.map((round) => round[side][index][figure]);
    const beside = (figure: keyof Sample) => ratio(of("bridge", figure), of("hand", figure));
    report("A coding run whose agents answer at once, beside installing and testing by hand", {
      Run: name,
      Installs: median(of("bridge", "installs")),
      "To the first turn": ms(median(of("bridge", "readyMs"))),
      "By hand, to the first tests' end": ms(median(of("hand", "readyMs"))),
      "First turn: ratio": beside("readyMs"),
      "To an approved change": ms(median(of("bridge", "doneMs"))),
      "By hand, to the change tested": ms(median(of("hand", "doneMs"))),
      "Approved: ratio": beside("doneMs"),
    });
    report("The disk that a coding run takes, until it is cleaned", {
      Run: name,
      "In the state folder": megabytes(median(of("bridge", "diskBytes"))),
      "By hand, with npm's cache": megabytes(median(of("hand", "diskBytes"))),
    });
  }
  if (IS_SMOKE) return;
  const phases = rounds.map(({ bridge }) => bridge[0].phases());
  const medianOf = (name: string) => ms(median(phases.map((round) => round[name])));
  const names = Object.keys(phases[0]);
  report("Before a first run's first turn", Object.fromEntries(names.map((n) => [n, medianOf(n)])));
});

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import type { CommandRun } from "../../daemon/protocol/coding";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { PROJECT_ROOT, testBridge } from "../support/daemon";
import { TestRepository } from "../support/git-repository";
import { scratchFolder } from "../support/scratch";
import { ScriptedAgent } from "../support/scripted-worker";
import { median, ms, ratio, timed } from "./support/figures";
import { measure, report, sized } from "./support/run";

const ROUNDS = sized({ full: 3, small: 1, smoke: 1 });
const NETWORK = /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS|npm_config_registry)$/i;
const IS_SMOKE = sized({ full: false, small: false, smoke: true });
const ownFile = (name: string) => readFileSync(join(PROJECT_ROOT, name), "utf8");

/** So that no sample pays for writing the files of the one before it. */
async function flushDisk(): Promise<void> {
  if (!IS_SMOKE) await execa("sync");
}

/** It has this project's own dependencies, from the registry. The smoke test's has none. */
function project() {
  const { devDependencies, name, version } = JSON.parse(ownFile("package.json"));
  const [runner, test] = IS_SMOKE ? ["node:test", "node --test"] : ["vitest", "vitest run"];
  const dependencies = IS_SMOKE ? {} : { devDependencies };
  const repo = new TestRepository();
  repo.commit({
    "package.json": JSON.stringify({ name, version, ...dependencies, scripts: { test } }),
    "package-lock.json": IS_SMOKE ? '{ "lockfileVersion": 3 }' : ownFile("package-lock.json"),
    "add.test.mjs": `import { test } from "${runner}";\ntest("runs", () => {});\n`,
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

measure("the wait before the first turn of a coding run", async () => {
  const network = Object.entries(process.env).filter(([name]) => NETWORK.test(name));
  const env = {
    ...Object.fromEntries(network),
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  };
  const [byHand, first, later]: number[][] = [[], [], []];
  const installs = [];
  const phases: ReturnType<typeof phasesOf>[] = [];

  for (let round = 0; round < ROUNDS; round += 1) {
    const options = {
      cwd: project().root,
      env: { ...env, HOME: scratchFolder() },
      extendEnv: false,
    };
    await flushDisk();
    byHand.push(await timed(() => execa("sh", ["-c", "npm ci && npm test"], options)));

    const bridge = testBridge({ env });
    const agent = new ScriptedAgent(join(bridge.home, "agent"));
    bridge.writeConfig({ agents: { one: agent.section(), two: agent.section() } });
    const client = await bridge.connect();
    const repo = project();
    for (const samples of [first, later]) {
      repo.commit({ "NOTES.md": String(samples === first) });
      const request = { mode: "collaborative_coding", repository: repo.root, goal: "Add" } as const;
      await flushDisk();
      const startedAt = Date.now();
      const { id } = await client.call(collaborationMethods.start, request);
      const firstTurn = async () =>
        (await client.call(collaborationMethods.turns, { id })).turns[0];
      const isOver = async () =>
        (await firstTurn()) !== undefined ||
        (await client.call(collaborationMethods.get, { id })).status !== "running";
      // Seldom, since asking takes a processor from the install. The turn has its own time.
      await expect.poll(isOver, { interval: IS_SMOKE ? 100 : 1000, timeout: 600_000 }).toBe(true);
      samples.push((await firstTurn()).startedAt - startedAt);
      await client.call(collaborationMethods.cancel, { id });
      const { code } = await client.call(collaborationMethods.get, { id });
      if (samples === first && !IS_SMOKE)
        phases.push(phasesOf(code!.runs, startedAt, first.at(-1)!));
      installs.push(code!.runs.filter(({ purpose }) => purpose === "setup").length);
    }
  }

  report("Before the first turn of a coding run", {
    "By hand: install and test": ms(median(byHand)),
    "First run": ms(median(first)),
    Ratio: ratio(first, byHand),
    "A later run": ms(median(later)),
    "Installs, first and later": installs.slice(0, 2).join(" and "),
  });
  if (IS_SMOKE) return;
  const medianOf = (name: string) => ms(median(phases.map((round) => round[name])));
  const names = Object.keys(phases[0]);
  report("The phases of a first run", Object.fromEntries(names.map((n) => [n, medianOf(n)])));
});

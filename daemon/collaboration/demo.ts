import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DEMO_AGENTS } from "../agents/agents";
import { parseParams } from "../client/rpc";
import { collaborationMethods } from "../protocol/collaboration-api";
import type { ParsedParamsOf } from "../protocol/method";
import { BRIDGE, Git } from "../repository/git/git";
import type { Context } from "./engine/context";
import type { LoadedSource } from "./engine/source/content";
import { createRun } from "./engine/start/create-run";
import { toOrder } from "./engine/start/request";
import type { RunStore } from "./engine/state/run-store";

/** The made-up question of the demo. The scripted workers in workers/demo/ play it through. */
const REPORT_GOAL =
  "Scripted demo: should our upload client retry failed requests, and if so, how? Use the sample incident notes.";

const INCIDENT_NOTES = `# Upload incident (sample data, made up for the demo)

Of 1,000 failed uploads, 940 succeeded when they were sent again.
During the outage, clients that retried at once tripled the load on the server.
Twelve uploads were stored twice, because the first attempt had in fact arrived.
`;

const CODING_DEMO_GOAL =
  "Scripted demo: median() gives wrong answers for some lists. Fix it, and add regression tests.";

const FILES = {
  "median.mjs": `export function median(numbers) {
  const sorted = [...numbers].sort();
  return sorted[Math.floor(sorted.length / 2)];
}
`,
  "median.test.mjs": `import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "./median.mjs";

test("finds the middle of three numbers", () => {
  assert.equal(median([3, 1, 2]), 2);
});
`,
};

/** The small, faulty project that the scripted workers in workers/demo/ know how to fix. */
async function createDemoRepository(dir: string): Promise<string> {
  await mkdir(dir, { recursive: true });
  for (const [name, content] of Object.entries(FILES)) await writeFile(join(dir, name), content);
  const config = [`user.name=${BRIDGE.name}`, `user.email=${BRIDGE.email}`];
  const git = new Git(dir, { config });
  await git.text(["init", "--quiet", "--initial-branch=main"]);
  await git.text(["add", "."]);
  await git.text(["commit", "--quiet", "--message=Add median"]);
  // So that the result can be adopted by someone whom Git does not know yet.
  await git.text(["config", "user.name", BRIDGE.name]);
  await git.text(["config", "user.email", BRIDGE.email]);
  return dir;
}

type Demo = (context: Context) => Promise<{ goal: string; sources?: LoadedSource[] }>;

const DEMOS = {
  report: () => {
    const sources = [{ name: "incident-notes.md", bytes: Buffer.from(INCIDENT_NOTES) }];
    return Promise.resolve({ goal: REPORT_GOAL, sources });
  },
  collaborative_coding: async ({ paths, newId }) => ({
    goal: CODING_DEMO_GOAL,
    repository: await createDemoRepository(join(paths.stateDir, "demo", newId())),
  }),
} satisfies Record<string, Demo>;

export async function createDemoRun(
  context: Context,
  runStore: RunStore,
  options: ParsedParamsOf<typeof collaborationMethods.demo>,
): Promise<string> {
  const pair = { initiator: DEMO_AGENTS[0], peer: DEMO_AGENTS[1] };
  const demo: Demo = DEMOS[options.mode];
  const { sources = [], ...fields } = await demo(context);
  const request = parseParams(collaborationMethods.start, {
    ...options,
    ...fields,
    depth: "thorough",
  });
  return createRun(context, runStore, { order: toOrder(context.modes, request), pair, sources });
}

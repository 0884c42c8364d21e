import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { DaemonClient } from "../../daemon/client/client";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { NODE_PROJECT, nodeTest } from "../support/coding-script";
import { type FileMap, TestRepository } from "../support/git-repository";
import { type ChatRig, preparedChat } from "../support/mattermost/rig";
import type { Behaviour } from "../support/scripted-worker";
import { count, megabytes, ms, timed } from "./support/figures";
import { numbered } from "./support/plays";
import { ENGINE, measureOnEachEngine, report, sized } from "./support/run";
import { completeRun, playing } from "./support/seats";
import { calm, peakRss, rss, totalCpuMs } from "./support/usage";

const SCALES = sized({ full: [1, 10], small: [1, 10], smoke: [1] });
const PAUSE_BETWEEN_REQUESTS_MS = 5;

interface Load {
  size: string;
  seats: Behaviour;
  work(rig: ChatRig): Promise<unknown>;
}

const run = (request: object) => (rig: ChatRig) =>
  completeRun(rig.client, { goal: "Look at add()", ...request });

function codingRun(files: FileMap = {}) {
  const repository = new TestRepository({ ...NODE_PROJECT.files, ...files }).root;
  return run({ mode: "collaborative_coding", repository, testCommand: NODE_PROJECT.testCommand });
}

/** With a client that is sent every event, as an open editor is. */
async function chatTurn(rig: ChatRig) {
  await rig.client.subscribe({}, () => undefined);
  await rig.answerTo(rig.server.dm(rig.server.ada, "Go."));
}

function sourceFiles(files: number): FileMap {
  const paths = numbered(files, (n) => `src/part${Math.floor(n / 20)}/file${n}.txt`);
  return Object.fromEntries(paths.map((path) => [path, `This is ${path}.\n`.repeat(20)]));
}

/** Each at a multiple of its usual size. */
const LOADS: Record<string, (scale: number) => Load> = {
  Draft: (scale) => ({
    size: `${count(38_000 * scale)} characters, ${10 * scale} citations`,
    seats: playing("draft", { chars: 38_000 * scale, citations: 10 * scale }),
    work: run({}),
  }),
  "Draft of unclosed images": (scale) => ({
    size: `${count(39_000 * scale)} characters`,
    seats: playing("markup", 39_000 * scale),
    work: run({}),
  }),
  "Versions of a 380,000-character draft": (scale) => ({
    size: `${40 * scale} versions`,
    seats: playing("versions", { chars: 380_000, versions: 40 * scale }),
    work: run({}),
  }),
  Diff: (scale) => ({
    size: `${count(300 * scale)} lines`,
    seats: playing("largeFix", 3 * scale),
    work: codingRun(),
  }),
  Repository: (scale) => ({
    size: `${count(2000 * scale)} files`,
    seats: playing("fix", NODE_PROJECT),
    work: codingRun(sourceFiles(2000 * scale)),
  }),
  "Test output": (scale) => {
    const loop = `for (let n = 0; n < ${500 * scale}; n += 1) test("case " + n, () => {});\n`;
    return {
      size: `${count(500 * scale)} tests`,
      seats: playing("fix", NODE_PROJECT),
      work: codingRun({ "many.test.mjs": nodeTest("loads", "add") + loop }),
    };
  },
  "Event stream": (scale) => ({
    size: `${count(2000 * scale)} text events`,
    seats: playing("stream", 2000 * scale),
    work: chatTurn,
  }),
  "Chat answer": (scale) => ({
    size: `${count(20_000 * scale)} characters`,
    seats: playing("answer", 20_000 * scale),
    work: chatTurn,
  }),
};

/** Asks again and again until the work is done, and gives the longest wait for an answer. */
async function worstDelayDuring(work: Promise<unknown>, client: DaemonClient): Promise<number> {
  let isDone = false;
  void Promise.allSettled([work]).then(() => (isDone = true));
  let worstMs = 0;
  while (!isDone) {
    worstMs = Math.max(worstMs, await timed(() => client.call(daemonMethods.ping, {})));
    await delay(PAUSE_BETWEEN_REQUESTS_MS);
  }
  return worstMs;
}

async function measureLoad(name: string, { size, seats, work }: Load): Promise<void> {
  const rig = await preparedChat({ mattermost: { default_agent: "one" } });
  for (const agent of [rig.one, rig.two]) agent.behave(seats);
  const { bridge } = await rig.connect();
  const otherClient = await bridge.connect();
  const daemon = bridge.daemonPid()!;
  await calm(bridge);

  const before = { cpuMs: totalCpuMs(daemon), rss: rss(daemon) };
  const working = timed(() => work(rig));
  const worstMs = await worstDelayDuring(working, otherClient);
  const row = {
    Load: name,
    Size: size,
    Engine: ENGINE,
    "Worst delay": ms(worstMs),
    Time: ms(await working),
    "Daemon CPU": ms(totalCpuMs(daemon) - before.cpuMs),
    "Added memory, at most": megabytes(peakRss(daemon) - before.rss),
  };
  await bridge.stop();
  report("Another client's request, while one run is under load", {
    ...row,
    Database: megabytes(statSync(bridge.paths.database).size),
  });
}

for (const [name, loadAt] of Object.entries(LOADS)) {
  for (const scale of SCALES) {
    measureOnEachEngine(`${name} × ${scale}`, () => measureLoad(name, loadAt(scale)));
  }
}

measureOnEachEngine("Patterns that never end", () => {
  const repository = new TestRepository({ ["a".repeat(100)]: "word ".repeat(30) }).root;
  return measureLoad("Patterns that never end", {
    size: "A regular expression and a glob",
    seats: playing("badPatterns", 2),
    work: run({ repository, depth: "quick" }),
  });
});

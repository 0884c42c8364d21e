import { expect } from "vitest";
import { SMALL_HEAP } from "../../daemon/client/standalone-node";
import { eventually } from "../support/daemon";
import { preparedChat } from "../support/mattermost/rig";
import { Asker } from "./support/chat";
import { count, megabytes, timed } from "./support/figures";
import { installProbe } from "./support/probe";
import { ENGINE, measure, report, sized } from "./support/run";
import { calm, openFiles, processesIn, rss } from "./support/usage";

const STAGES = sized({ full: 5, small: 5, smoke: 2 });
const THREADS_IN_A_STAGE = sized({ full: 200, small: 20, smoke: 1 });
const TURNS_IN_A_THREAD = 10;
const THREADS_AT_ONCE = 10;

/** On a worker that echoes, since a real agent would take ten times as long. */
measure("many turns in one daemon", async () => {
  const rig = await preparedChat();
  const { bridge, server } = rig;
  const worker = rig.one.section();
  // Started as the built-in workers are.
  const lean = { ...worker, command: process.execPath, args: [SMALL_HEAP, ...worker.args] };
  rig.options.config = { agents: { one: lean } };
  rig.configure();
  const probe = installProbe(bridge);
  await rig.connect();
  const asker = new Asker(rig, (number) => `Question ${number}?`);

  async function converse(): Promise<void> {
    const { post: root } = await asker.ask();
    for (let turn = 1; turn < TURNS_IN_A_THREAD; turn += 1) await asker.ask(root);
  }

  async function runStage(): Promise<void> {
    for (let done = 0; done < THREADS_IN_A_STAGE; done += THREADS_AT_ONCE) {
      const length = Math.min(THREADS_AT_ONCE, THREADS_IN_A_STAGE - done);
      await Promise.all(Array.from({ length }, converse));
      await eventually(async () => expect((await rig.status()).unsent).toBe(0));
      // The stand-in searches all of its posts for each thread, and would become the bottleneck.
      server.posts.clear();
    }
  }

  const turnsInAStage = THREADS_IN_A_STAGE * TURNS_IN_A_THREAD;
  for (let stage = 1; stage <= STAGES; stage += 1) {
    const tookMs = await timed(runStage);
    await calm(bridge);
    const { daemon, workers } = processesIn(bridge);
    const resident = {
      "Daemon RSS": megabytes(rss(daemon)),
      "Worker RSS": megabytes(rss(...workers)),
    };
    const { liveBytes, handles } = await probe();
    report(`Many turns in one daemon, on ${ENGINE}`, {
      Turns: count(stage * turnsInAStage),
      ...resident,
      "Daemon's live heap": megabytes(liveBytes),
      "Daemon's handles": handles,
      "Open files of both": openFiles(daemon, ...workers),
      "Turns a second": count(turnsInAStage / (tookMs / 1000)),
    });
  }
});

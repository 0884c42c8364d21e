import { join } from "node:path";
import { expect } from "vitest";
import { TestRepository, writeFiles } from "../support/git-repository";
import { Asker, instantAnswers, realChat } from "./support/chat";
import { interleaved, median, ms, ratio, spread, timed } from "./support/figures";
import { AGENTS, type Floor } from "./support/floor";
import { ENGINE, measure, measureOnEachEngine, report, sized } from "./support/run";
import { calm, cpuMs, processesIn, rest } from "./support/usage";

const NEW_THREADS = sized({ full: 5, small: 3, smoke: 1 });
const FOLLOW_UPS = sized({ full: 31, small: 15, smoke: 1 });

async function askFloor(floor: Floor): Promise<void> {
  expect(await floor.ask("Question 0?")).toBe("Answer 0.");
}

/** Times a turn, and notes how much of it passed before and after the model was asked. */
class Halves {
  static modelAskedAt = 0;
  private readonly before: number[] = [];
  private readonly after: number[] = [];

  async time(turn: () => Promise<number>): Promise<number> {
    const start = performance.now();
    const tookMs = await turn();
    this.before.push(Halves.modelAskedAt - start);
    this.after.push(start + tookMs - Halves.modelAskedAt);
    return tookMs;
  }

  toString(): string {
    return `${ms(median(this.before))} + ${ms(median(this.after))}`;
  }
}

for (const { name, agent, startFloor } of AGENTS) {
  const define = agent === "claude" ? measureOnEachEngine : measure;

  define(`post to answer: ${name}`, async () => {
    const { bridge, rig } = await realChat(agent, (request) => {
      Halves.modelAskedAt = performance.now();
      return instantAnswers(request);
    });
    const asker = new Asker(rig);
    const add = (work: string, bridged: number[], direct: number[]) =>
      report("Post to answer", {
        Agent: name,
        Engine: ENGINE,
        Work: work,
        Bridge: spread(bridged),
        Floor: spread(direct),
        Ratio: ratio(bridged, direct),
      });

    let floor: Floor | undefined;
    const coldFloor = async () => {
      await floor?.stop();
      await rest(bridge);
      return timed(async () => askFloor((floor = await startFloor(bridge))));
    };
    const newThread = async () => {
      await rest(bridge);
      return (await asker.ask()).tookMs;
    };
    // A program does more in a home where it has never run.
    await coldFloor();
    const { post: root, tookMs: firstUseMs } = await asker.ask();
    const [bridged, cold] = await interleaved(NEW_THREADS, [newThread, coldFloor]);
    add("First use", [firstUseMs], cold);
    add("New thread, after a pause (a spare is ready)", bridged, cold);

    // Neither side rests, so a spare has no time to start.
    const inARow = async (one: () => Promise<number>) => {
      await rest(bridge);
      await one();
      const samples: number[] = [];
      while (samples.length < NEW_THREADS) samples.push(await one());
      return samples;
    };
    const hurried = await inARow(async () => (await asker.ask()).tookMs);
    const hurriedFloor = await inARow(async () => {
      await floor?.stop();
      return timed(async () => askFloor((floor = await startFloor(bridge))));
    });
    add("New threads, back to back", hurried, hurriedFloor);

    const [bridgeHalves, floorHalves] = [new Halves(), new Halves()];
    const followUp = async () => {
      await calm(bridge);
      return bridgeHalves.time(async () => (await asker.ask(root)).tookMs);
    };
    const warmFloor = async () => {
      await calm(bridge);
      return floorHalves.time(() => timed(() => askFloor(floor!)));
    };
    await rest(bridge);
    const { daemon, workers } = processesIn(bridge);
    const [daemonBefore, workerBefore] = [cpuMs(daemon), cpuMs(...workers)];
    const [followUps, warm] = await interleaved(FOLLOW_UPS, [followUp, warmFloor]);
    add("Follow-up", followUps, warm);

    report("Where a follow-up's time goes", {
      Agent: name,
      Engine: ENGINE,
      "Bridge: to the model + back": String(bridgeHalves),
      "Floor: to the model + back": String(floorHalves),
      "Daemon CPU": ms((cpuMs(daemon) - daemonBefore) / FOLLOW_UPS),
      "Worker CPU": ms((cpuMs(...workers) - workerBefore) / FOLLOW_UPS),
    });

    // There, the files are looked at before and after each turn, for `!diff`.
    const workdir = join(bridge.paths.workspacesDir, agent);
    const repo = new TestRepository({ "a.txt": "committed" }, [], workdir);
    writeFiles(repo.root, { "a.txt": "edited", "b.txt": "new" });
    const { server } = rig;
    await rig.answerTo(server.reply(server.ada, root, `!cwd ${repo.root}`), repo.root);
    await asker.ask(root);
    await rest(bridge);
    const inRepository = await interleaved(FOLLOW_UPS, [followUp, warmFloor]);
    add("Follow-up in a repository with uncommitted work", ...inRepository);
  });
}

import { statSync } from "node:fs";
import { expect } from "vitest";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { spawnDaemon } from "../../daemon/client/spawn-daemon";
import { RunList } from "../../extension/runs/run-list";
import { count, interleaved, median, megabytes, ms, ratio, timed } from "./support/figures";
import { bridgeWithHistory } from "./support/history";
import { ENGINE, measureOnEachEngine, report, sized } from "./support/run";

const FEW = sized({ full: 50, small: 50, smoke: 2 });
const MANY = sized({ full: 5000, small: 1000, smoke: 4 });
const STARTS = sized({ full: 7, small: 3, smoke: 1 });
const CALLS = sized({ full: 21, small: 11, smoke: 1 });

type History = Awaited<ReturnType<typeof bridgeWithHistory>>;

/** From the daemon's process being created until it says that it serves. */
async function startUp({ bridge }: History): Promise<number> {
  await bridge.stop();
  const daemon = await spawnDaemon(bridge.paths, bridge.env, "background");
  const tookMs = await timed(() => daemon.ready);
  daemon.process.disconnect();
  return tookMs;
}

async function callsOn({ bridge, workspace, id }: History) {
  const client = await bridge.connect();
  const tree = new RunList(client, { listChanged() {}, runChanged() {} });
  return {
    async List() {
      const { collaborations } = await client.call(collaborationMethods.list, {});
      expect(collaborations.length).toBeGreaterThanOrEqual(FEW);
    },
    async Tree() {
      await tree.reset(true, [workspace]);
      await client.call(collaborationMethods.get, { id });
      expect(tree.runsIn("here").length).toBeGreaterThanOrEqual(FEW);
    },
    Commit: () => client.call(conversationMethods.configure, { thread: "any", agent: "demo-a" }),
  };
}

measureOnEachEngine("a long history", async () => {
  const histories = [await bridgeWithHistory(FEW), await bridgeWithHistory(MANY)];
  const add = (work: string, few: string, many: string, growth: string) =>
    report("Stored collaborations", {
      Work: work,
      Engine: ENGINE,
      [`With ${count(FEW)}`]: few,
      [`With ${count(MANY)}`]: many,
      Ratio: growth,
    });
  async function compare(work: string, rounds: number, sides: (() => Promise<number>)[]) {
    const [few, many] = await interleaved(rounds, sides);
    add(work, ms(median(few)), ms(median(many)), ratio(many, few));
  }

  const [few, many] = histories.map(({ bridge }) => statSync(bridge.paths.database).size);
  add("(The database's size)", megabytes(few), megabytes(many), "");
  const starts = histories.map((history) => () => startUp(history));
  await compare("Start-up", STARTS, starts);

  const calls = await Promise.all(histories.map(callsOn));
  for (const work of ["List", "Tree", "Commit"] as const) {
    const sides = calls.map((each) => () => timed(each[work]));
    await compare(work, CALLS, sides);
  }
});

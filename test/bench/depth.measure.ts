import { expect } from "vitest";
import { MODES_ON_A_REPOSITORY } from "../support/modes";
import { realBridge } from "../support/real-bridge";
import { turns } from "../support/scripted-model";
import { ALONE, workAlone } from "./support/alone";
import { count, percent, ratio, sum } from "./support/figures";
import { measure, report } from "./support/run";

const GOAL = "Look at add()";
/** Taken in the same way at that release, with the same programs, goal and repositories. */
const BYTES_OF_0_1_0 = { collaborative_coding: 986_427, review: 310_055, report: 750_537 };

for (const { mode, repository, play } of MODES_ON_A_REPOSITORY) {
  measure(`each depth of the mode ${mode}`, async () => {
    const rig = await realBridge(() => "");
    const { bridge, model } = rig;
    const rows: { who: string; turns: number; requests: number; bytes: number }[] = [];
    /** `work` resolves to the turns that it took. */
    async function tally(who: string, work: () => Promise<number>): Promise<void> {
      const before = model.requests.length;
      const taken = await work();
      const requests = model.requests.slice(before);
      const bytes = sum(requests.map(({ body }) => Buffer.byteLength(JSON.stringify(body))));
      rows.push({ who, turns: taken, requests: requests.length, bytes });
    }

    for (const agent of ALONE) {
      const task = { mode, goal: GOAL, repository: repository().root };
      await tally(`${agent.name} alone`, () => workAlone(rig, agent, task).then(() => 1));
    }
    const floors = [...rows];

    model.script = turns((turn) => play(turn));
    for (const depth of ["quick", "standard", "thorough"]) {
      const order = ["--mode", mode, "--depth", depth, "--repository", repository().root];
      await tally(`Both, ${depth}`, async () => {
        const run = await bridge.json(["new", ...order, "--goal", GOAL, "--watch"]);
        expect(run.status).toBe("completed");
        return run.spent.turns;
      });
    }

    for (const row of rows) {
      const { who, requests, bytes } = row;
      report("What a clean run on a repository sends to the models, beside one agent alone", {
        Mode: mode,
        Agents: who,
        Turns: row.turns,
        Requests: requests,
        Bytes: count(bytes),
        ...Object.fromEntries(
          floors.map((floor) => [`Of ${floor.who}`, ratio([bytes], [floor.bytes])]),
        ),
        "Of 0.1.0": floors.includes(row) ? "" : percent(bytes / BYTES_OF_0_1_0[mode]),
      });
    }
  });
}

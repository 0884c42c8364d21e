import { expect } from "vitest";
import { MODES_ON_A_REPOSITORY } from "../support/modes";
import { realBridge } from "../support/real-bridge";
import { turns } from "../support/scripted-model";
import { count, percent, sum } from "./support/figures";
import { measure, report } from "./support/run";

/** Taken in the same way at that release, with the same programs, goal and repositories. */
const BYTES_OF_0_1_0 = { collaborative_coding: 986_427, review: 310_055, report: 750_537 };

for (const { mode, repository, play } of MODES_ON_A_REPOSITORY) {
  measure(`each depth of the mode ${mode}`, async () => {
    const { bridge, model } = await realBridge(turns((turn) => play(turn)));
    const start = ["new", "--mode", mode, "--goal", "Look at add()", "--watch"];
    for (const depth of ["thorough", "standard", "quick"]) {
      const before = model.requests.length;
      const run = await bridge.json([
        ...start,
        "--repository",
        repository().root,
        "--depth",
        depth,
      ]);
      expect(run.status).toBe("completed");

      const requests = model.requests.slice(before);
      const bytes = sum(requests.map(({ body }) => Buffer.byteLength(JSON.stringify(body))));
      report("What a clean run on a repository sends to the models", {
        Mode: mode,
        Depth: depth,
        Turns: run.spent.turns,
        Requests: requests.length,
        Bytes: count(bytes),
        "Of 0.1.0": percent(bytes / BYTES_OF_0_1_0[mode]),
      });
    }
  });
}

import { expect } from "vitest";
import { MODES_ON_A_REPOSITORY } from "../support/modes";
import { realBridge } from "../support/real-bridge";
import { turns } from "../support/scripted-model";
import { count, percent, sum } from "./support/figures";
import { measure, report } from "./support/run";

for (const { mode, repository, play } of MODES_ON_A_REPOSITORY) {
  measure(`each depth of the mode ${mode}`, async () => {
    const { bridge, model } = await realBridge(turns((turn) => play(turn)));
    const start = ["new", "--mode", mode, "--goal", "Look at add()", "--watch"];
    let thorough = 0;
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
      thorough ||= bytes;
      report("What a clean run on a repository sends to the models", {
        Mode: mode,
        Depth: depth,
        Turns: run.spent.turns,
        Requests: requests.length,
        Bytes: count(bytes),
        "Of thorough": percent(bytes / thorough),
      });
    }
  });
}

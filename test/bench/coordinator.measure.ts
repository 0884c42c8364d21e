import { realBridge } from "../support/real-bridge";
import { playCleanReport } from "../support/report-script";
import { turns } from "../support/scripted-model";
import { runReport } from "./support/collaboration";
import { median, percent, spread, timed } from "./support/figures";
import { installProbe } from "./support/probe";
import { ENGINE, measureOnEachEngine, report, sized } from "./support/run";
import { calm } from "./support/usage";

const RUNS = sized({ full: 3, small: 2, smoke: 1 });
const WARM_UP_RUNS = sized({ full: 1, small: 1, smoke: 0 });

measureOnEachEngine("coordinator's share", async () => {
  const { bridge } = await realBridge(turns(playCleanReport));
  const probe = installProbe(bridge);
  const client = await bridge.connect();
  const collaborate = () => runReport(client);
  for (let run = 0; run < WARM_UP_RUNS; run += 1) await collaborate();

  const wall: number[] = [];
  const busy: number[] = [];
  for (let run = 0; run < RUNS; run += 1) {
    await calm(bridge);
    const before = await probe();
    wall.push(await timed(collaborate));
    busy.push((await probe()).busyMs - before.busyMsAfterProbe);
  }

  report("The coordinator's share of a report by Codex and Claude Code", {
    Engine: ENGINE,
    "Wall time": spread(wall),
    "Daemon busy": spread(busy),
    Share: percent(median(busy.map((busyMs, run) => busyMs / wall[run]))),
  });
});

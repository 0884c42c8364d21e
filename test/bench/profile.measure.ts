import { setTimeout as delay } from "node:timers/promises";
import { preparedChat } from "../support/mattermost/rig";
import { realBridge } from "../support/real-bridge";
import { playCleanReport } from "../support/report-script";
import { turns } from "../support/scripted-model";
import { Asker, instantAnswers } from "./support/chat";
import { runReport } from "./support/collaboration";
import { ms, percent, sum } from "./support/figures";
import { installProfiler } from "./support/profiler";
import { measure, report, sized } from "./support/run";
import { rest } from "./support/usage";

const FOLLOW_UPS = sized({ full: 30, small: 10, smoke: 1 });
const REPORTS = sized({ full: 3, small: 1, smoke: 1 });
const PAUSE_MS = 100;

async function repeat(times: number, work: () => Promise<unknown>): Promise<void> {
  for (let done = 0; done < times; done += 1) {
    await work();
    await delay(PAUSE_MS);
  }
}

function reportProfile(work: string, times: Map<string, number>, repeats: number): void {
  const total = sum([...times.values()]);
  const shares = [...times].map(([kind, tookMs]) => [kind, percent(tookMs / total)]);
  report("The daemon's profile", {
    Work: work,
    "Busy, with the profiler on": ms(total / repeats),
    ...Object.fromEntries(shares),
  });
}

measure("profile of a follow-up", async () => {
  const { bridge } = await realBridge(instantAnswers);
  const profile = installProfiler(bridge);
  const rig = await preparedChat({ bridge, config: { agents: { claude: {} } } });
  await rig.connect();
  const asker = new Asker(rig);
  const { post: root } = await asker.ask();
  await rest(bridge);
  const times = await profile(() => repeat(FOLLOW_UPS, () => asker.ask(root)));
  reportProfile("A follow-up", times, FOLLOW_UPS);
});

measure("profile of a report", async () => {
  const { bridge } = await realBridge(turns(playCleanReport));
  const profile = installProfiler(bridge);
  const client = await bridge.connect();
  await runReport(client);
  await rest(bridge);
  const times = await profile(() => repeat(REPORTS, () => runReport(client)));
  reportProfile("A report", times, REPORTS);
});

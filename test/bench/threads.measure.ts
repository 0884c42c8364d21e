import { expect } from "vitest";
import { Asker, realChat } from "./support/chat";
import { megabytes, ms, timed } from "./support/figures";
import { AGENTS } from "./support/floor";
import { ENGINE, measure, measureOnEachEngine, report, sized } from "./support/run";
import { peakRss, processesIn, pss } from "./support/usage";

const THREADS = sized({ full: 20, small: 6, smoke: 2 });
const POSTS = 3;
const SAMPLE_EVERY_MS = 500;

for (const { name, agent } of AGENTS) {
  const define = agent === "claude" ? measureOnEachEngine : measure;

  define(`many threads: ${name}`, async () => {
    const { bridge, rig } = await realChat(agent);
    const { server } = rig;
    const asker = new Asker(rig);

    /** All of a thread's posts go out at once, so it is the bridge that must keep their order. */
    async function converse(): Promise<void> {
      const first = asker.ask();
      const root = [...server.posts.values()].at(-1)!;
      const replies = Array.from({ length: POSTS - 1 }, () => asker.ask(root));
      const answers = (await Promise.all([first, ...replies])).map(({ answer }) => answer);
      expect(rig.said(root).map(({ message }) => message)).toEqual(answers);
    }

    let agentsPeak = 0;
    const sample = () => (agentsPeak = Math.max(agentsPeak, pss(...processesIn(bridge).agents)));
    const sampling = setInterval(sample, SAMPLE_EVERY_MS);
    const tookMs = await timed(() =>
      Promise.all(Array.from({ length: THREADS }, converse)),
    ).finally(() => clearInterval(sampling));
    sample();

    const { daemon, workers } = processesIn(bridge);
    expect(workers).toHaveLength(1);
    report(`${THREADS} threads × ${POSTS} posts at once`, {
      Agent: name,
      Engine: ENGINE,
      "All answered in order, in": ms(tookMs),
      "Daemon and worker, peak RSS": megabytes(peakRss(daemon, ...workers)),
      "The agent's own processes, peak PSS": megabytes(agentsPeak),
    });
  });
}

import { expect } from "vitest";
import { Asker, realChat } from "./support/chat";
import { interleaved, ratio, spread, timed } from "./support/figures";
import { AGENTS, type Floor } from "./support/floor";
import { ENGINE, measure, measureOnEachEngine, report, sized } from "./support/run";
import { calm, rest } from "./support/usage";

const NEW_THREADS = sized({ full: 7, small: 3, smoke: 1 });
const FOLLOW_UPS = sized({ full: 31, small: 15, smoke: 1 });

async function askFloor(floor: Floor): Promise<void> {
  expect(await floor.ask("Question 0?")).toBe("Answer 0.");
}

for (const { name, agent, startFloor } of AGENTS) {
  const define = agent === "claude" ? measureOnEachEngine : measure;

  define(`post to answer: ${name}`, async () => {
    const { bridge, rig } = await realChat(agent);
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
    const newThread = () => rest(bridge).then(async () => (await asker.ask()).tookMs);
    // A program does more in a home where it has never run.
    await coldFloor();
    const { post: root, tookMs: firstUseMs } = await asker.ask();
    const [bridged, cold] = await interleaved(NEW_THREADS, [newThread, coldFloor]);
    add("First use (one sample)", [firstUseMs], cold);
    add("New thread", bridged, cold);

    await rest(bridge);
    const followUp = () => calm(bridge).then(async () => (await asker.ask(root)).tookMs);
    const warmFloor = () => calm(bridge).then(() => timed(() => askFloor(floor!)));
    const [followUps, warm] = await interleaved(FOLLOW_UPS, [followUp, warmFloor]);
    add("Follow-up", followUps, warm);
  });
}

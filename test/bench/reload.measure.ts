import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { eventually } from "../support/daemon";
import { Asker, realChat } from "./support/chat";
import { ms, ratio, spread, timed } from "./support/figures";
import { AGENTS } from "./support/floor";
import { measure, report, sized } from "./support/run";
import { calm, rest } from "./support/usage";

const RELOADS = sized({ full: 5, small: 3, smoke: 1 });

for (const { name, agent } of AGENTS) {
  measure(`reload: ${name}`, async () => {
    const { bridge, rig } = await realChat(agent);
    const asker = new Asker(rig);
    const { post: root } = await asker.ask();
    const followUp = async () => (await asker.ask(root)).tookMs;
    const reload = () => rig.client.call(agentMethods.reload, { agent });

    async function settle(): Promise<void> {
      await eventually(async () => {
        const { agents } = await rig.client.call(agentMethods.list, {});
        expect(agents[0].draining).toEqual([]);
      });
      await rest(bridge);
    }

    await settle();
    const reloadMs = await timed(reload);
    await followUp();

    const usual: number[] = [];
    const during: number[] = [];
    const justAfter: number[] = [];
    for (let round = 0; round < RELOADS; round += 1) {
      await settle();
      usual.push(await followUp());
      await calm(bridge);

      // Over the rounds, the posts fall evenly over the time that a reload takes.
      const reloaded = reload();
      await delay((reloadMs * (round + 0.5)) / RELOADS);
      during.push(await followUp());
      await reloaded;
      justAfter.push(await followUp());
    }

    report("Follow-ups during a reload", {
      Agent: name,
      "A reload takes": ms(reloadMs),
      "Usual turn": spread(usual),
      "Posted during it": spread(during),
      Ratio: ratio(during, usual),
      "Posted as it returns": spread(justAfter),
    });
  });
}

import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import { eventually } from "../../support/daemon";
import type { Post } from "../../support/mattermost/model";
import { ownChat } from "../../support/mattermost/rig";

const POSTS = Number(process.env.AGENT_BRIDGE_SOAK_POSTS ?? 60);
const SEED = Number(process.env.AGENT_BRIDGE_SOAK_SEED ?? 1);
const THREADS = 10;
const POSTS_PER_KILL = 30;
const LIMIT_MS = 60_000 + POSTS * 2000;

/** The seed fixes the posts and the order of the faults, though not where each one strikes. */
function dice(seed: number): (sides: number) => number {
  const rolls = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 20_000 });
  let next = 0;
  return (sides) => rolls[next++ % rolls.length] % sides;
}

test(
  `${POSTS} posts are each handled once, in thread order (seed ${SEED})`,
  async () => {
    // The server's own de-duplication is off, so only the bridge can prevent a repeat.
    const rig = await ownChat({ settings: { deduplicationMs: 0 } });
    const { server } = rig;
    const [roll, rollFault] = [dice(SEED), dice(SEED + 1)];
    const tally = { drops: 0, kills: 0, faults: 0, cutOff: 0 };
    server.fault = () => {
      const fault = (["cut", "cut", "cut", "reset", 502] as const)[rollFault(50)];
      if (fault) tally.faults += 1;
      return fault;
    };

    const threads: Post[][] = Array.from({ length: THREADS }, () => []);
    const endings = () => threads.flatMap(([root]) => (root ? rig.said(root) : [])).length;
    for (let sent = 0; sent < POSTS; sent += 1) {
      const index = roll(THREADS);
      const [root] = threads[index];
      const text = `post-${sent}`;
      const channel = index % 2 ? server.town : server.direct(server.ada, server.bot);
      threads[index].push(
        root
          ? server.reply(server.ada, root, text)
          : server.post(server.ada, channel, `@bridge ${text}`),
      );
      if (roll(10) === 0 && rig.bridge.daemonPid()) {
        await rig.reaches("connected");
        tally.drops += 1;
        server.hub.drop({ restart: roll(2) === 0 });
      }
      await setImmediate();
      if (sent % POSTS_PER_KILL === POSTS_PER_KILL / 2) {
        // In the middle of the backlog, with turns running and replies under way.
        const target = sent - 1 - roll(10);
        await eventually(() => expect(endings()).toBeGreaterThanOrEqual(target), LIMIT_MS);
        await rig.bridge.kill();
        tally.kills += 1;
      }
      if (sent % POSTS_PER_KILL === POSTS_PER_KILL / 2 + 5) rig.client = await rig.bridge.connect();
    }
    await rig.connect();
    await eventually(() => expect(endings()).toBeGreaterThanOrEqual(POSTS), LIMIT_MS);
    await rig.settle();

    const prompts = rig.prompts();
    expect(new Set(prompts).size).toBe(prompts.length);
    for (const posts of threads.filter((thread) => thread.length > 0)) {
      const texts = posts.map(({ message }) => message.replace("@bridge ", ""));
      const thread = `mattermost-${posts[0].id}`;
      const { turns } = await rig.client.call(conversationMethods.get, { thread, limit: 1000 });
      expect(turns.map(({ text }) => text)).toEqual(texts);

      // A turn that a kill cut off is reported in place of its answer, and never rerun.
      const said = rig
        .said(posts[0])
        .map(({ message }) => (/was cut off/.test(message) ? "cut_off" : message));
      expect(said).toEqual(
        turns.map(({ status, answer }) => (status === "completed" ? answer : status)),
      );
      const asked = prompts
        .map((prompt) => prompt.split("\n").at(-1)!)
        .filter((it) => texts.includes(it));
      expect(asked).toEqual(texts.filter((text) => asked.includes(text)));
      tally.cutOff += turns.filter(({ status }) => status === "cut_off").length;
    }
    expect(server.botPosts().filter(({ message }) => message.includes("is working"))).toEqual([]);
    expect(Math.min(tally.drops, tally.kills, tally.faults)).toBeGreaterThan(0);
    process.stdout.write(`${POSTS} posts: ${JSON.stringify({ ...tally, ...server.hub.counts })}\n`);
  },
  2 * LIMIT_MS,
);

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
const OF_A_CHANGE = /before your edit|post that you deleted/;
const LIMIT_MS = 60_000 + POSTS * 2000;

/** The seed fixes the posts and the order of the faults, though not where each one strikes. */
function dice(seed: number): (sides: number) => number {
  const rolls = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 20_000 });
  let next = 0;
  return (sides) => rolls[next++ % rolls.length] % sides;
}

test(
  `${POSTS} posts are each handled once, in thread order, as edited or deleted (seed ${SEED})`,
  async () => {
    // The server's own de-duplication is off, so only the bridge can prevent a repeat.
    const rig = await ownChat({ settings: { deduplicationMs: 0 } });
    const { server } = rig;
    const [roll, rollFault] = [dice(SEED), dice(SEED + 1)];
    const tally = { drops: 0, kills: 0, faults: 0, cutOff: 0 };
    const outcomes = { replaced: 0, toldOfEdit: 0, withdrawn: 0, deletedLate: 0 };
    server.fault = () => {
      const fault = (["cut", "cut", "cut", "reset", 502] as const)[rollFault(50)];
      if (fault) tally.faults += 1;
      return fault;
    };

    const threads: Post[][] = Array.from({ length: THREADS }, () => []);
    const saidIn = (posts: Post[]) =>
      posts.flatMap((post) => (post.root_id ? [] : rig.said(post))).map(({ message }) => message);
    const endingsIn = (posts: Post[]) => saidIn(posts).filter((text) => !OF_A_CHANGE.test(text));
    const endings = () =>
      threads.flatMap(endingsIn).length + threads.flat().filter((post) => post.delete_at).length;
    for (let sent = 0; sent < POSTS; sent += 1) {
      const index = roll(THREADS);
      const [root] = threads[index];
      const text = `post-${sent}`;
      // The first is the main box of a direct message, where each post is a root.
      if (index === 0) threads[index].push(server.dm(server.ada, text));
      else if (root) threads[index].push(server.reply(server.ada, root, text));
      else threads[index].push(server.post(server.ada, server.town, `@bridge ${text}`));

      const earlier = threads[index].at(-1 - roll(2));
      const change = earlier && !earlier.edit_at && !earlier.delete_at ? roll(8) : undefined;
      if (change === 0 || change === 1) {
        server.patchPost(server.ada, earlier!.id, { message: `${earlier!.message}-edited` });
      }
      if (change === 2 && earlier!.root_id) server.deletePost(server.ada, earlier!.id);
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

    async function checked(posts: Post[]) {
      const thread = `mattermost-${posts[0].id}`;
      const { turns } = await rig.client.call(conversationMethods.get, { thread, limit: 1000 });
      const textOf = ({ id }: Post) =>
        turns.find((turn) => turn.idempotencyKey === `post:${id}`)?.text;
      const ran = posts.filter((post) => !post.delete_at || textOf(post) !== undefined);
      const latest = (post: Post) => post.message.replace("@bridge ", "");
      const outdated = ran.filter((post) => post.edit_at && textOf(post) !== latest(post));
      const texts = ran.map((post) =>
        outdated.includes(post) ? latest(post).replace("-edited", "") : latest(post),
      );
      expect(turns.map(({ text }) => text)).toEqual(texts);
      // The old words never run in silence.
      const notices = saidIn(posts).filter((text) => text.includes("before your edit"));
      expect(notices).toHaveLength(outdated.length);

      // A turn that a kill cut off is reported in place of its answer, and never rerun.
      const said = endingsIn(posts).map((text) => (/was cut off/.test(text) ? "cut_off" : text));
      expect(said).toEqual(
        turns.map(({ status, answer }) => (status === "completed" ? answer : status)),
      );
      return { turns, texts, ran, outdated };
    }

    for (const posts of threads.filter((thread) => thread.length > 0)) {
      const { turns, texts, ran, outdated } = await eventually(() => checked(posts));
      const own = new Set(posts.flatMap(({ id }) => server.versions.get(id)!));
      const asked = rig
        .prompts()
        .map((prompt) => prompt.split("\n").at(-1)!)
        .filter((text) => own.has(text) || own.has(`@bridge ${text}`));
      expect(asked).toEqual(texts.filter((text) => asked.includes(text)));
      tally.cutOff += turns.filter(({ status }) => status === "cut_off").length;
      outcomes.replaced += texts.filter((text) => text.endsWith("-edited")).length;
      outcomes.toldOfEdit += outdated.length;
      outcomes.withdrawn += posts.length - ran.length;
      outcomes.deletedLate += ran.filter((post) => post.delete_at).length;
    }
    expect(new Set(rig.prompts()).size).toBe(rig.prompts().length);
    await eventually(() =>
      expect(server.botPosts().filter(({ message }) => message.includes("is working"))).toEqual([]),
    );
    const edits = outcomes.replaced + outcomes.toldOfEdit;
    const deletions = outcomes.withdrawn + outcomes.deletedLate;
    expect(Math.min(tally.drops, tally.kills, tally.faults, edits, deletions)).toBeGreaterThan(0);
    const figures = { ...tally, ...outcomes, ...server.hub.counts };
    process.stdout.write(`${POSTS} posts: ${JSON.stringify(figures)}\n`);
  },
  2 * LIMIT_MS,
);

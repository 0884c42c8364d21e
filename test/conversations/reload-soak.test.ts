import { expect, it } from "vitest";
import { DEMO_AGENTS } from "../../daemon/agents/agents";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import type { ThreadTurn } from "../../daemon/protocol/conversation";
import { eventually } from "../support/daemon";
import { isRunning } from "../support/processes";
import { script, type Step } from "../support/scripted-worker";
import { ownRig, type Rig } from "./rig";

const RELOADS = Number(process.env.AGENT_BRIDGE_SOAK_RELOADS ?? 5);
const BUSY_THREADS = Array.from({ length: 20 }, (_, index) => `busy ${index}`);
const IDLE_THREAD = "idle";

/** Sends turns that each say their own thread and place, in two pieces. */
class Traffic {
  readonly sent = new Map<string, ThreadTurn[]>();

  constructor(private readonly rig: Rig) {}

  async send(thread: string, ...between: Step[]): Promise<ThreadTurn> {
    const turns = this.sent.get(thread) ?? [];
    this.sent.set(thread, turns);
    const text = script({ say: `${thread}: ` }, ...between, { say: String(turns.length + 1) });
    const turn = await this.rig.send(thread, text);
    turns.push(turn);
    return turn;
  }

  /** Resolves with the generation, once the turn's first piece has come from a worker. */
  begun({ id }: ThreadTurn): Promise<number> {
    return eventually(() => {
      const streamed = this.rig.events.filter(({ turnId, event }) => turnId === id && event);
      expect(streamed.some(({ event }) => event.type === "text")).toBe(true);
      return streamed[0].event.generation;
    });
  }
}

/** Keeps a demo collaboration going, and reloads its agents under it. */
class Demos {
  readonly ids: string[] = [];
  reloadsWhileRunning = 0;

  constructor(private readonly rig: Rig) {}

  async reloadUnderOne(round: number): Promise<void> {
    const { client } = this.rig;
    if (!(await this.isRunning())) {
      this.ids.push((await client.call(collaborationMethods.demo, {})).id);
    }
    await client.call(agentMethods.reload, { agent: DEMO_AGENTS[round % 2] });
    if (await this.isRunning()) this.reloadsWhileRunning += 1;
  }

  /** All that the agents said and wrote, once the run has completed. */
  async outcome(id: string) {
    const { client } = this.rig;
    await eventually(async () => expect(await this.isRunning(id)).toBe(false));
    const { status, spent, draftVersion } = await client.call(collaborationMethods.summary, { id });
    const { messages } = await client.call(collaborationMethods.messages, { id });
    const { content } = await client.call(collaborationMethods.draft, { id });
    // The two analyses are written side by side, so either may be stored, and cited, first.
    const draft = content.replace(/\[E\d+\]/g, "[E]");
    const said = ["initiator", "peer"].map((seat) =>
      messages
        .filter(({ author }) => author === seat)
        .map(({ text }) => text.replace(/\bE\d+/g, "E")),
    );
    return { status, turns: spent.turns, draftVersion, said, draft };
  }

  private async isRunning(id = this.ids.at(-1)): Promise<boolean> {
    if (id === undefined) return false;
    return (await this.rig.client.call(collaborationMethods.summary, { id })).status === "running";
  }
}

async function reloadUnderLoad(rig: Rig, traffic: Traffic, round: number): Promise<void> {
  const gate = `round ${round}`;
  // The halves take turns to hold the old generation, so each drain overlaps the next reload.
  const holders = BUSY_THREADS.filter((_, index) => index % 2 === round % 2);
  const held = await Promise.all(holders.map((thread) => traffic.send(thread, { hold: gate })));
  const owners = await Promise.all(held.map((turn) => traffic.begun(turn)));
  expect(new Set(owners)).toEqual(new Set([round]));

  const reloaded = rig.client.call(agentMethods.reload, { agent: "one" });
  await Promise.all(BUSY_THREADS.map((thread) => traffic.send(thread)));
  rig.one.release(`round ${round - 1}`);
  expect((await reloaded).generation).toBe(round + 1);

  // The old generation cannot finish its drain before the gate opens, which is only next round.
  const probe = await rig.ended(await traffic.send(IDLE_THREAD));
  expect(probe).toMatchObject({ status: "completed", generation: round + 1 });
  const { agents } = await rig.client.call(agentMethods.list, {});
  const old = agents[0].draining.find(({ generation }) => generation === round);
  expect(old?.turnsInFlight).toBeGreaterThanOrEqual(holders.length);
}

async function expectEachOnceInOrder(rig: Rig, thread: string, sent: ThreadTurn[]): Promise<void> {
  await rig.ended(sent.at(-1)!);
  const answers = sent.map((_, index) => `${thread}: ${index + 1}`);
  const { turns, sessionId } = await rig.call("get", { thread, limit: 1000 });
  expect(turns.map(({ answer }) => answer)).toEqual(answers);

  const inSession = rig.one.journal("turn").filter((entry) => entry.sessionId === sessionId);
  expect(inSession.map(({ prompt }) => prompt)).toEqual(sent.map(({ text }) => text));

  const events = () => rig.events.filter((event) => event.thread === thread);
  const startsAndEnds = () => events().filter(({ type }) => /^turn_(started|ended)$/.test(type));
  const eachTwice = sent.flatMap(({ id }) => [id, id]);
  await eventually(() => expect(startsAndEnds().map(({ turnId }) => turnId)).toEqual(eachTwice));
  const streamed = events().map(({ event }) => event?.delta ?? "");
  expect(streamed.join("")).toBe(answers.join(""));
}

it(
  `${RELOADS} reloads under 20 busy threads and a collaboration lose, repeat and reorder nothing`,
  { timeout: 90_000 + RELOADS * 20_000 },
  async () => {
    const rig = await ownRig();
    const traffic = new Traffic(rig);
    const demos = new Demos(rig);
    const undisturbed = (await rig.client.call(collaborationMethods.demo, {})).id;
    const expected = await demos.outcome(undisturbed);
    expect(expected.status).toBe("completed");

    await rig.ended(await traffic.send(IDLE_THREAD));
    for (let round = 1; round <= RELOADS; round++) {
      await Promise.all([reloadUnderLoad(rig, traffic, round), demos.reloadUnderOne(round)]);
    }
    rig.one.release(`round ${RELOADS}`);

    for (const [thread, sent] of traffic.sent) await expectEachOnceInOrder(rig, thread, sent);
    const turnCount = [...traffic.sent.values()].flat().length;
    expect(rig.one.journal("turn")).toHaveLength(turnCount);
    expect(rig.one.journal("two_writers")).toEqual([]);
    for (const id of demos.ids) expect(await demos.outcome(id)).toEqual(expected);
    expect(demos.reloadsWhileRunning).toBeGreaterThan(0);
    await eventually(() => expect(rig.one.pids().filter(isRunning)).toHaveLength(1));

    console.info(
      `${RELOADS} reloads, ${turnCount} turns; ${demos.ids.length} collaborations, ` +
        `with ${demos.reloadsWhileRunning} more reloads of their own agents while they ran`,
    );
  },
);

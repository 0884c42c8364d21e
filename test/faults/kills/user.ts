import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { hasEnded, isOpen } from "../../../daemon/present/states";
import { agentMethods } from "../../../daemon/protocol/agents-api";
import { connectToDaemon } from "../../../daemon/client/client";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { ThreadTurn } from "../../../daemon/protocol/conversation";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import type { Method, ParamsOf, ResultOf } from "../../../daemon/protocol/method";
import type { Paths } from "../../../daemon/host/paths";
import type { Receipt } from "../../../daemon/protocol/routine";
import { routineMethods } from "../../../daemon/protocol/routine-api";
import { answerTo } from "./model";

export const ROUTINE = "check";
export const GUIDANCE = "Keep it short.";

const POLL_MS = 400;
const REST_MS = 3000;
/** The agent was killed while it was being asked whether it can work. */
const WORTH_REPEATING = ["daemon_unavailable", "agent_unavailable", "unauthorized"];

function expectHonestEnding({ status, text, answer, failure, notices }: ThreadTurn): void {
  if (status === "completed") expect(answer).toBe(answerTo(text));
  else if (status === "cut_off") expect(notices.join()).toContain("was not run again");
  else expect(failure?.code, failure?.message).toBe("crashed");
}

/** Keeps work going, and notes all that the daemon acknowledges and every ending that it reports. */
export class User {
  readonly runs: string[] = [];
  readonly turns: ThreadTurn[] = [];
  readonly receipts: Receipt[] = [];
  /** The code of each cause that a run degraded with. */
  readonly degradations: string[] = [];
  /** The coding run that is under way. */
  coding: string | undefined;
  /** By mode: the phase that its run was last seen in. */
  readonly phases = new Map<string, string>();
  private isWindingDown = false;
  private requestCount = 0;

  constructor(
    private readonly paths: Paths,
    private readonly repository: string,
    private readonly agents: string[],
  ) {}

  /** Resolves after `windDown`, once all that it began has ended. */
  async work(): Promise<void> {
    const task = { kind: "agent", agent: "codex", prompt: "Look around." } as const;
    await this.call(routineMethods.add, { name: ROUTINE, schedule: { everyMs: 60_000 }, task });
    const chores = [
      () => this.collaborate("report"),
      () => this.collaborate("collaborative_coding"),
      () => this.runRoutine(),
      ...this.agents.map((agent) => () => this.converse(agent)),
    ];
    await Promise.all(
      chores.map(async (chore) => {
        do await chore();
        while (!this.isWindingDown);
      }),
    );
    await this.call(routineMethods.pause, { name: ROUTINE });
  }

  windDown(): void {
    this.isWindingDown = true;
  }

  /** Repeats a request that got no answer, as a careful client does. It never starts the daemon. */
  async call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    for (;;) {
      try {
        const client = await connectToDaemon(this.paths);
        return await client.call(method, params).finally(() => client.close());
      } catch (error: any) {
        if (!WORTH_REPEATING.includes(error.code)) throw error;
        if (/agent-bridge reload/.test(error.message)) await this.reloadAsAdvised(error.message);
        await delay(POLL_MS);
      }
    }
  }

  private async collaborate(mode: "report" | "collaborative_coding"): Promise<void> {
    const number = ++this.requestCount;
    const [initiator, peer] = this.runs.length % 2 ? ["claude", "codex"] : ["codex", "claude"];
    const code = { repository: this.repository, testCommand: "sleep 1 && node --test" };
    const { id } = await this.call(collaborationMethods.start, {
      mode,
      goal: `Goal ${number}`,
      idempotencyKey: `run-${number}`,
      initiator: { agent: initiator },
      peer: { agent: peer },
      ...(mode === "report" ? {} : code),
    });
    this.runs.push(id);
    if (mode !== "report") this.coding = id;
    await this.call(collaborationMethods.say, { id, text: GUIDANCE, idempotencyKey: "guidance" });

    for (;;) {
      const { status, cause, phase } = await this.call(collaborationMethods.summary, { id });
      this.phases.set(mode, phase);
      if (status === "completed") return;
      if (status !== "running") {
        expect({ status, cause }, cause?.message).toMatchObject({
          status: "degraded",
          // Any other cause is a fault of the bridge's own.
          cause: {
            code: expect.stringMatching(/^(crashed|budget.*)$/),
            message: expect.stringMatching(/continue/i),
          },
        });
        this.degradations.push(cause!.code);
        await this.call(collaborationMethods.continue, { id });
      }
      await delay(POLL_MS);
    }
  }

  /** Two at once, so that a kill also finds a queue. */
  private async converse(agent: string): Promise<void> {
    const sent = [await this.send(agent), await this.send(agent)];
    for (let turn of sent) {
      while (!hasEnded(turn.status)) {
        await delay(POLL_MS);
        turn = await this.call(conversationMethods.turn, { turn: turn.id });
      }
      expectHonestEnding(turn);
      this.turns.push(turn);
      await this.reloadAsAdvised(turn.failure?.message ?? "");
    }
    await this.rest();
  }

  private send(agent: string): Promise<ThreadTurn> {
    const text = `request-${++this.requestCount}`;
    return this.call(conversationMethods.send, {
      thread: agent,
      agent,
      text,
      idempotencyKey: text,
    });
  }

  private async runRoutine(): Promise<void> {
    let receipt = await this.call(routineMethods.run, { name: ROUTINE }).catch((error) => {
      // A slot's run is under way, or one that was asked for and never acknowledged.
      if (error.code !== "conflict") throw error;
    });
    while (receipt && isOpen(receipt.outcome)) {
      await delay(POLL_MS);
      const { id } = receipt;
      const { receipts } = await this.call(routineMethods.runs, { name: ROUTINE });
      receipt = receipts.find((each) => each.id === id);
      expect(receipt, `the acknowledged run ${id}`).toBeDefined();
    }
    if (receipt) this.receipts.push(receipt);
    await this.rest(3 * REST_MS);
  }

  /** After five crashes in five minutes, the daemon gives an agent up until it is reloaded. */
  private async reloadAsAdvised(message: string): Promise<void> {
    const agent = /agent-bridge reload (\w+)/.exec(message)?.[1];
    if (agent) await this.call(agentMethods.reload, { agent });
  }

  private async rest(lengthMs = REST_MS): Promise<void> {
    for (let left = lengthMs; left > 0 && !this.isWindingDown; left -= POLL_MS)
      await delay(POLL_MS);
  }
}

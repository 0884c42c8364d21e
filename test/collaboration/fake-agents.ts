import { BridgeError } from "../../daemon/protocol/errors";
import type { Failure, TurnEvent, TurnResult } from "../../daemon/protocol/turn";
import { type Briefing, readPrompt } from "../../daemon/workers/demo/reading";
import { playCleanReport, type SeatView } from "../support/report-script";

export interface Turn extends SeatView, Briefing {
  seat: "initiator" | "peer";
  /** Such as "peer review 2": that seat's second turn in that phase. */
  name: string;
  order: any;
  emit(event: TurnEvent): void;
  /** Makes this turn run to its own end even if it is interrupted, as a late answer would. */
  ignoreInterrupts(): void;
}

/** Returns the turn's ending, or nothing to have the rest of it played by the book. */
export type Player = (turn: Turn) => unknown;

export function failed(code: Failure["code"], resetsAt?: number): TurnResult {
  return { status: "failed", failure: { code, message: `It failed with ${code}.`, resetsAt } };
}

export function prose(text: string): TurnResult {
  return { status: "completed", text };
}

/** Ends the turn once `player` is done, where the book would play the rest of it. */
export function only(player: Player): Player {
  return async (turn) => {
    await player(turn);
    return prose("");
  };
}

/** Departs from a well-behaved run in the named turns only. */
export function except(players: Record<string, Player>): Player {
  return (turn) => (players[turn.name] ?? players[`${turn.seat} ${turn.phase}`])?.(turn);
}

export class FakeAgents {
  readonly turns: Turn[] = [];
  readonly errors: unknown[] = [];
  available = ["one", "two"];
  loggedOut: string[] = [];
  /** Plays whatever `player` leaves. */
  byTheBook = playCleanReport;
  private sessions = 0;

  constructor(public player: Player = () => undefined) {}

  names() {
    return this.available;
  }

  async check(agent: string) {
    if (this.loggedOut.includes(agent)) {
      throw new BridgeError("agent_unavailable", `${agent} is logged out.`);
    }
    const capabilities = { tools: true, confined: true, webSearch: true, scripted: true };
    return { runtime: "fake", version: "1", capabilities };
  }

  async releaseSession() {}

  turnNames(): string[] {
    return this.turns.map(({ name }) => name);
  }

  turn(name: string): Turn {
    const turn = this.turns.find((candidate) => candidate.name === name);
    if (!turn) throw new Error(`No "${name}" among: ${this.turnNames()}`);
    return turn;
  }

  executeTurn(order: any, hooks: any) {
    const briefing = readPrompt(order.prompt);
    const seat = briefing.isInitiator ? "initiator" : "peer";
    const earlier = this.turns.filter(
      (turn) => turn.seat === seat && turn.phase === briefing.phase,
    );
    let interruptible = true;
    const turn: Turn = {
      ...briefing,
      seat,
      name: `${seat} ${briefing.phase} ${earlier.length + 1}`,
      order,
      prompt: order.prompt,
      call: async (name, args) => (await hooks.callTool(name, args)).text,
      emit: hooks.onEvent,
      ignoreInterrupts: () => (interruptible = false),
    };
    this.turns.push(turn);

    let end!: (result: TurnResult) => void;
    const result = new Promise<TurnResult>((resolve) => (end = resolve));
    this.play(turn).then(end, (error) => {
      this.errors.push(error);
      end(failed("internal"));
    });
    const interrupt = () => interruptible && end({ status: "interrupted" });
    return { result, interrupt, steer: async () => false };
  }

  private async play(turn: Turn): Promise<TurnResult> {
    const sessionId = turn.order.session.resume ?? `session-${++this.sessions}`;
    turn.emit({ type: "session", session: { resume: sessionId, sessionId, model: "fake-1" } });
    const ending: any = await this.player(turn);
    return ending?.status ? ending : prose(await this.byTheBook(turn));
  }
}

import { newId } from "../host/ids";
import type { Logger } from "../host/log";
import { limitOf } from "../present/holds";
import type { Hold, Inquiry, Thread, ThreadAccess, ThreadTurn } from "../protocol/conversation";
import type { ThreadEvent } from "../protocol/conversation-api";
import { BridgeError } from "../protocol/errors";
import type { SessionInfo } from "../protocol/turn";
import type { EventSink } from "../store/event-log";
import type { Store } from "../store/store";
import { Table } from "../store/table";
import type { ChangeRecord } from "./changes";
import type { Checkout } from "./checkouts";
import { titleOfThread } from "./title";

export interface SessionRecord {
  key: string;
  agent: string;
  chapter: number;
  info: SessionInfo | null;
  /** Earlier turns took place outside it, and no turn that passed them on has completed. */
  needsHandover: boolean;
}

export interface ThreadRecord {
  name: string;
  /** Names its folders, which a name chosen by a user must not. */
  id: string;
  agent: string;
  model: string | null;
  cwd: string;
  /** Whether a request named `cwd`. If not, it is an agent's default. */
  cwdChosen: boolean;
  checkout: Checkout | null;
  /** No turn gets more. Null for as much as its agent has. */
  access: ThreadAccess | null;
  /** Rises with each "new session". A handover reaches back to the start of its chapter. */
  chapter: number;
  session: SessionRecord | null;
  /** What the user allowed "for this thread". */
  grants: string[];
  /** At most one for each reason. */
  holds: Hold[];
  createdAt: number;
  updatedAt: number;
}

export interface TurnRecord extends ThreadTurn {
  chapter: number;
  unattended: boolean;
  web: boolean;
}

/** Called inside the transaction that stores the event, so what it writes commits with it. */
export type ThreadObserver = (thread: string, event: ThreadEvent) => void;

/** What a turn has unless it is given more. Its number comes as it is stored. */
export function blankTurn() {
  return {
    id: newId(),
    number: 0,
    attachments: [],
    artifacts: [],
    unattended: false,
    goalBudget: null,
    timeoutMs: null,
    steers: null,
    retries: null,
    failure: null,
    generation: null,
    usage: null,
  };
}

export function turnView({ chapter, unattended, web, ...turn }: TurnRecord): ThreadTurn {
  return turn;
}

/** The stored state of all threads, and the events that announce its changes. */
export class Records {
  readonly threads: Table<ThreadRecord>;
  readonly turns: Table<TurnRecord>;
  readonly inquiries: Table<Inquiry>;
  readonly changes: Table<ChangeRecord>;
  readonly observers = new Set<ThreadObserver>();

  constructor(
    readonly store: Store,
    private readonly events: EventSink,
    private readonly log: Logger,
  ) {
    this.threads = new Table(store, "threads", [
      "cwdChosen",
      "checkout",
      "session",
      "grants",
      "holds",
    ]);
    this.turns = new Table(
      store,
      "thread_turns",
      ["unattended", "web", "attachments", "failure", "artifacts", "notices", "usage"],
      ["command", "elsewhere", "unfinished"],
    );
    this.inquiries = new Table(store, "thread_inquiries", ["request"]);
    this.changes = new Table(store, "thread_changes");
  }

  thread(name: string): ThreadRecord {
    const thread = this.threads.find({ name });
    if (thread) return thread;
    throw new BridgeError(
      "not_found",
      `There is no thread named "${name}". \`agent-bridge threads\` lists them.`,
    );
  }

  turn(id: string, thread?: string): TurnRecord {
    const turn = this.turns.find(thread === undefined ? { id } : { id, thread });
    if (turn) return turn;
    throw new BridgeError(
      "not_found",
      `There is no turn "${id}". \`agent-bridge thread show ${thread ?? "NAME"}\` lists them.`,
    );
  }

  /** A turn that was held goes first, and then steering that its turn could not take. */
  nextQueued(thread: string): TurnRecord | undefined {
    const first = `WHERE thread = ? AND status = 'queued'
      ORDER BY started_at IS NULL, steers IS NULL, number LIMIT 1`;
    return this.turns.select(first, [thread])[0];
  }

  queuedCount(thread: string): number {
    const sql = "SELECT count(*) AS n FROM thread_turns WHERE thread = ? AND status = 'queued'";
    return Number(this.store.get(sql, [thread])?.n);
  }

  nextNumber(thread: string): number {
    const sql = "SELECT coalesce(max(number), 0) + 1 AS n FROM thread_turns WHERE thread = ?";
    return Number(this.store.get(sql, [thread])?.n);
  }

  threadsWithQueue(): ThreadRecord[] {
    return this.threads.select(
      "WHERE name IN (SELECT thread FROM thread_turns WHERE status = 'queued')",
    );
  }

  threadView(record: ThreadRecord): Thread {
    const { name, agent, model, cwd, createdAt, updatedAt } = record;
    const sql = "SELECT id FROM thread_turns WHERE thread = ? AND status = 'running'";
    const running = this.store.get(sql, [name]);
    const inquiries = this.inquiries.all({ thread: name, outcome: null });
    const queuedTurns = this.queuedCount(name);
    let state: Thread["state"] = "idle";
    if (queuedTurns > 0) state = record.holds.length > 0 ? "held" : "running";
    if (running) state = inquiries.length > 0 ? "waiting" : "running";
    return {
      name,
      title: titleOfThread(this.store, name),
      agent,
      model,
      cwd,
      worktreeOf: record.checkout?.cwd === cwd ? record.checkout.source : null,
      access: record.access,
      sessionId: record.session?.info?.sessionId ?? null,
      state,
      holds: record.holds.filter(({ reason }) => !running || reason !== "usage_limit"),
      runningTurn: running ? String(running.id) : null,
      queuedTurns,
      inquiries,
      createdAt,
      updatedAt,
    };
  }

  /** Only inside `store.write`, like all below. */
  addNotice(turnId: string, text: string): void {
    const { thread, notices } = this.turn(turnId);
    // A turn that was held comes by the same things again.
    if (notices.includes(text)) return;
    this.turns.update({ id: turnId }, { notices: [...notices, text] });
    this.announce(thread, { type: "notice", turnId, text });
  }

  endTurn(turn: TurnRecord, ending: Pick<TurnRecord, "status" | "endedAt"> & Partial<TurnRecord>) {
    this.turns.update({ id: turn.id }, { failure: null, ...ending });
    this.releaseLimitOf(turn);
    this.announce(turn.thread, { type: "turn_ended", turnId: turn.id, status: ending.status });
  }

  deleteTurn(turn: TurnRecord): void {
    this.releaseLimitOf(turn);
    this.inquiries.delete({ turnId: turn.id });
    this.turns.delete({ id: turn.id });
  }

  changeThread(name: string, changes: Partial<ThreadRecord>): void {
    this.threads.update({ name }, changes);
    this.announce(name, { type: "changed" });
  }

  /** No turn starts until it is released, across restarts too. One that runs goes on. */
  hold(name: string, hold: Hold): void {
    const others = this.thread(name).holds.filter(({ reason }) => reason !== hold.reason);
    this.changeThread(name, { holds: [...others, hold] });
  }

  /** Call `Queues.advance` once this is stored. */
  release(name: string, reason: Hold["reason"]): void {
    const { holds } = this.thread(name);
    const others = holds.filter((hold) => hold.reason !== reason);
    if (others.length < holds.length) this.changeThread(name, { holds: others });
  }

  /** A usage limit holds a queue only for as long as the turn that met it is there. */
  private releaseLimitOf({ id, thread }: TurnRecord): void {
    if (limitOf(this.thread(thread))?.turn === id) this.release(thread, "usage_limit");
  }

  announce(thread: string, payload: ThreadEvent): void {
    this.events.append({ topic: "thread", subject: thread, payload });
    for (const observer of this.observers) {
      // A surface's bug must not keep a turn from ending, nor leave half of its own change.
      this.store.run("SAVEPOINT observer");
      try {
        observer(thread, payload);
      } catch (error) {
        this.store.run("ROLLBACK TO observer");
        this.log.error({ err: error, thread, event: payload.type }, "A thread observer failed");
      }
      this.store.run("RELEASE observer");
    }
  }

  broadcast(thread: string, payload: ThreadEvent): void {
    this.events.broadcast({ topic: "thread", subject: thread, payload });
  }
}

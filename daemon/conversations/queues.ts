import { deservesEarlyTry } from "../host/limit-wait";
import { limitOf } from "../present/holds";
import type { LiveTurn } from "../protocol/turn";
import { STORE_RETRY_MS } from "../store/store";
import type { Context } from "./context";
import type { Inquiries } from "./inquiries";
import type { TurnRecord } from "./records";
import { CUT_OFF_NOTICE, TurnRun } from "./turn-run";

/** Timers stand still in sleep and ignore a change of the clock, so none is trusted for longer. */
const LONGEST_WAIT_MS = 30_000;

/** Runs each thread's stored turns one after another, and all threads side by side. */
export class Queues {
  private readonly active = new Map<string, { run: TurnRun; ended: Promise<void> }>();
  /** Queued turns that a running turn may yet take in as steering, and that must not start. */
  private readonly offered = new Set<string>();
  /** Queued turns that wait for their sender, for a moment and not across restarts. */
  readonly delayed = new Set<string>();
  private readonly limitTimers = new Map<string, () => void>();
  private open = false;

  constructor(
    private readonly context: Context,
    private readonly inquiries: Inquiries,
  ) {}

  /** Reports the turns that the last daemon left running, then starts those that are queued. */
  async start(): Promise<void> {
    const { store, records, clock } = this.context;
    await store.write(() => {
      for (const turn of records.turns.all({ status: "running" })) {
        this.inquiries.withdraw(turn);
        records.addNotice(turn.id, CUT_OFF_NOTICE);
        records.endTurn(turn, { status: "cut_off", endedAt: clock.now() });
      }
    });
    this.open = true;
    for (const { name } of records.threadsWithQueue()) this.advance(name);
  }

  /** Lets the running turns end, and leaves the queued ones stored. */
  async drain(): Promise<void> {
    this.open = false;
    for (const cancel of this.limitTimers.values()) cancel();
    await Promise.all([...this.active.values()].map(({ ended }) => ended));
  }

  /** The same, but it cuts off the running turns. */
  close(): Promise<void> {
    for (const { run } of this.active.values()) run.interrupt("cut_off");
    return this.drain();
  }

  running(thread: string): TurnRecord | undefined {
    return this.active.get(thread)?.run.turn;
  }

  live(thread: string): LiveTurn[] {
    const run = this.active.get(thread)?.run;
    return run ? [run.preview.view()] : [];
  }

  /** Starts the thread's next turn, unless something stands in its way. */
  advance(thread: string): void {
    const { records, log, clock } = this.context;
    this.limitTimers.get(thread)?.();
    this.limitTimers.delete(thread);
    if (!this.open || this.active.has(thread)) return;
    const turn = records.nextQueued(thread);
    if (!turn || this.offered.has(turn.id) || this.delayed.has(turn.id)) return;
    if (this.isHeld(thread)) return;
    const run = new TurnRun(this.context, this.inquiries, turn);
    const ended = run.run().then(
      () => {
        this.active.delete(thread);
        this.advance(thread);
      },
      (err: unknown) => {
        this.active.delete(thread);
        log.error({ err, turnId: turn.id }, "Cannot store a turn, so its thread waits");
        // Not at once, which would spin while the disk is full.
        clock.after(STORE_RETRY_MS, () => this.advance(thread));
      },
    );
    this.active.set(thread, { run, ended });
  }

  /** A limit that is due stays stored while its turn is tried, so that the next wait is longer. */
  private isHeld(thread: string): boolean {
    const { records, clock } = this.context;
    const { holds } = records.thread(thread);
    if (holds.some(({ reason }) => reason !== "usage_limit")) return true;
    const limit = limitOf({ holds });
    if (!limit) return false;
    const leftMs = limit.until - clock.now();
    if (leftMs <= 0 || deservesEarlyTry(limit.triedAt, clock.now())) return false;
    const cancel = clock.after(Math.min(leftMs, LONGEST_WAIT_MS), () => this.advance(thread));
    this.limitTimers.set(thread, cancel);
    return true;
  }

  /** Ends the wait for a usage limit. Undefined if there is none. */
  async tryNow(thread: string, turnId?: string): Promise<TurnRecord | undefined> {
    const { store, records } = this.context;
    const limit = limitOf(records.thread(thread));
    if (!limit || limit.turn !== (turnId ?? limit.turn)) return undefined;
    const turn = records.turn(limit.turn);
    await store.write(() => records.release(thread, "usage_limit"));
    this.advance(thread);
    return turn;
  }

  /** Offers a queued turn's words to the turn that it steers, once `stored` has put it on disk. */
  async offer(steering: TurnRecord, stored: Promise<unknown>): Promise<void> {
    const { store, records, clock } = this.context;
    this.offered.add(steering.id);
    try {
      await stored;
      const run = this.active.get(steering.thread)?.run;
      if (run?.turn.id !== steering.steers || !(await run.steer(steering.text))) return;
      await store.write(() => {
        if (records.turn(steering.id).status !== "queued") return;
        const now = clock.now();
        records.endTurn(steering, { status: "merged", startedAt: now, endedAt: now });
      });
    } finally {
      this.offered.delete(steering.id);
      this.advance(steering.thread);
    }
  }

  /** Gives a waiting turn other words or, for null, removes it. False if it no longer waits. */
  async amend(turn: TurnRecord, text: string | null): Promise<boolean> {
    const { store, records } = this.context;
    const { id, thread } = turn;
    const isAmended = await store.write(() => {
      const isTaken = this.running(thread)?.id === id || this.offered.has(id);
      if (isTaken || records.turns.find({ id })?.status !== "queued") return false;
      // Not marked as stopped, since a retry would then run what was taken back.
      if (text === null) records.deleteTurn(turn);
      else records.turns.update({ id }, { text });
      records.announce(thread, { type: "changed" });
      return true;
    });
    this.advance(thread);
    return isAmended;
  }

  /** Resolves to the ids of the turns that it stopped. */
  async stop(thread: string, turnId?: string): Promise<string[]> {
    const { store, records, clock } = this.context;
    const isMeant = (turn: TurnRecord) => turnId === undefined || turn.id === turnId;
    const queued = records.turns.all({ thread, status: "queued" }).filter(isMeant);
    const running = records.turns.all({ thread, status: "running" }).filter(isMeant);
    if (running.length > 0) this.active.get(thread)?.run.interrupt("stopped");
    await store.write(() => {
      for (const turn of queued) records.endTurn(turn, { status: "stopped", endedAt: clock.now() });
    });
    this.advance(thread);
    return [...running, ...queued].map((turn) => turn.id);
  }
}

import { setTimeout as delay } from "node:timers/promises";
import { errorCodeOf, messageOf } from "../../../host/errors";
import { deservesEarlyTry } from "../../../host/limit-wait";
import { isOver } from "../../../present/run";
import type { LiveTurn } from "../../../protocol/turn";
import { STORE_RETRY_MS } from "../../../store/store";
import type { ActiveRun, ActiveRuns } from "../active-run";
import type { Context } from "../context";
import type { Chore } from "../mode";
import { SEATS } from "../state/records";
import type { RunStore } from "../state/run-store";
import type { StoredRun } from "../state/stored-run";
import { resume } from "./controls";
import { isRoutine } from "./halts";
import { plan } from "./plan";
import { SeatTurn, sessionKey } from "./seat-turn";

/** Timers stand still while the machine sleeps, so a wall-clock time is looked at this often. */
const WALL_CLOCK_POLL_MS = 30_000;

/** A step's ending and the next plan can each be long. In this time, other requests are answered. */
const BREATH_MS = 3;

/** A seat's turn, or a chore. */
interface Work {
  step: number;
  ended: Promise<void>;
  interrupt(): void;
}

function startChore(active: ActiveRun, chore: Chore): Work {
  const stop = new AbortController();
  const step = active.stored.run.step.number;
  return { step, ended: chore(active, stop.signal), interrupt: () => stop.abort() };
}

interface Drive {
  work: Work[];
  /** Something changed since the last plan, so it must plan again before it rests. */
  woken: boolean;
  finished: Promise<void>;
}

/** Runs the turns that the stored state calls for. It holds nothing that a restart could lose. */
export class Coordinator {
  private readonly drives = new Map<string, Drive>();
  private readonly alarms = new Map<string, () => void>();
  private draining = false;
  private closed = false;

  constructor(
    private readonly context: Context,
    private readonly runStore: RunStore,
    private readonly activeRuns: ActiveRuns,
  ) {}

  /** Call after any change from outside: ends turns that no longer count, and starts those due. */
  wake(id: string): void {
    if (this.closed) return;
    this.alarms.get(id)?.();
    this.alarms.delete(id);

    const current = this.drives.get(id);
    if (current) {
      current.woken = true;
      this.interruptStale(id, current);
      return;
    }
    if (this.draining) return;
    const drive: Drive = { work: [], woken: true, finished: Promise.resolve() };
    this.drives.set(id, drive);
    drive.finished = this.drive(id, drive);
  }

  liveTurns(id: string): LiveTurn[] {
    const work = this.drives.get(id)?.work ?? [];
    return work.filter((each) => each instanceof SeatTurn).map((turn) => turn.preview.view());
  }

  /** For a finished run: resolves once its last turn or chore has ended. */
  async resting(id: string): Promise<void> {
    await this.drives.get(id)?.finished;
  }

  /** Lets the work in flight end. A turn is charged when it is planned, so nothing more is planned. */
  async drain(): Promise<void> {
    this.draining = true;
    await Promise.all([...this.drives.values()].map((drive) => drive.finished));
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const cancel of this.alarms.values()) cancel();
    for (const work of [...this.drives.values()].flatMap((drive) => drive.work)) work.interrupt();
    await this.drain();
    await this.activeRuns.close();
  }

  private async drive(id: string, drive: Drive): Promise<void> {
    try {
      while (drive.woken && !this.draining) {
        drive.woken = false;
        if (await this.doNext(id, drive)) drive.woken = true;
        else await this.rest(id);
      }
    } catch (error) {
      await this.degrade(id, error);
    } finally {
      this.drives.delete(id);
    }
  }

  private async doNext(id: string, drive: Drive): Promise<boolean> {
    const { clock, newId } = this.context;
    const active = this.activeRuns.of(id);
    if (active.stored.run.status === "running") await active.layOutSnapshot();
    const { turns, chore } = await this.runStore.change(id, (stored) => plan(stored, newId));
    if ((turns.length === 0 && !chore) || this.closed) return false;

    const startedMs = clock.awakeMs();
    drive.work = turns.map((turn) => new SeatTurn(active, turn));
    if (chore) drive.work.push(startChore(active, chore));
    this.interruptStale(id, drive);
    const endings = await Promise.allSettled(drive.work.map((work) => work.ended));
    drive.work = [];

    const elapsedMs = Math.ceil(clock.awakeMs() - startedMs);
    await this.runStore.change(id, (stored) => {
      const { spent } = stored.run;
      stored.update({ spent: { ...spent, timeMs: spent.timeMs + elapsedMs } });
    });
    for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
    await delay(BREATH_MS);
    return true;
  }

  private interruptStale(id: string, drive: Drive): void {
    const { status, step } = this.runStore.read(id).run;
    for (const work of drive.work) {
      if (status !== "running" || work.step !== step.number) work.interrupt();
    }
  }

  private async rest(id: string): Promise<void> {
    const stored = this.runStore.read(id);
    const { status, cause, resumeAt } = stored.run;
    this.context.log.info({ collaboration: id, cause }, `collaboration ${status}`);
    if (resumeAt !== null) this.resumeWhenDue(id, resumeAt);

    await this.activeRuns.of(id).removeSnapshot();
    if (isOver(stored.run)) this.activeRuns.forget(id);
    const seats = stored.seats();
    const { agents } = this.context;
    await Promise.all(
      SEATS.map((seat) => agents.releaseSession(seats[seat].agent, sessionKey(id, seat))),
    );
  }

  private resumeWhenDue(id: string, resumeAt: number): void {
    const now = this.context.clock.now();
    const leftMs = resumeAt - now;
    const { run } = this.runStore.read(id);
    // Any other run would pay for the try with a turn.
    const triesEarly = isRoutine(run) && deservesEarlyTry(run.updatedAt, now);
    if (leftMs > 0 && !triesEarly) {
      this.setAlarm(id, Math.min(leftMs, WALL_CLOCK_POLL_MS), () =>
        this.resumeWhenDue(id, resumeAt),
      );
      return;
    }
    const resumeIfStillDue = (stored: StoredRun) => {
      if (stored.run.resumeAt === resumeAt) resume(stored);
    };
    this.runStore.change(id, resumeIfStillDue).then(
      () => this.wake(id),
      () => this.setAlarm(id, STORE_RETRY_MS, () => this.wake(id)),
    );
  }

  /** A fault outside a turn stops the run where the user sees it. If even that cannot be stored, try later. */
  private async degrade(id: string, error: unknown): Promise<void> {
    const code = errorCodeOf(error);
    this.context.log[code === "internal" ? "error" : "warn"](
      { collaboration: id, err: error },
      "the run cannot go on",
    );
    const cause =
      code === "internal" ? `The bridge itself failed: ${messageOf(error)}.` : messageOf(error);
    const message = `${cause} Continue the run to try again.`;
    try {
      await this.runStore.change(id, (stored) => {
        if (stored.run.status === "running") stored.setStatus("degraded", { code, message });
      });
    } catch {
      this.setAlarm(id, STORE_RETRY_MS, () => this.wake(id));
    }
  }

  private setAlarm(id: string, delayMs: number, ring: () => void): void {
    if (this.closed) return;
    this.alarms.get(id)?.();
    this.alarms.set(id, this.context.clock.after(delayMs, ring));
  }
}

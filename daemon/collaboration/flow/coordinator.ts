import { messageOf } from "../../protocol/errors";
import type { Context } from "../context";
import type { Board } from "../state/board";
import type { Boards } from "../state/boards";
import { SEATS } from "../state/records";
import { resume } from "./controls";
import { planTurns } from "./plan";
import { SeatTurn, sessionKey } from "./seat-turn";

/** Timers stand still while the machine sleeps, so a wall-clock time is looked at this often. */
const WALL_CLOCK_POLL_MS = 30_000;
const STORE_RETRY_MS = 10_000;

interface Drive {
  turns: SeatTurn[];
  /** Something changed since the last plan, so it must plan again before it rests. */
  woken: boolean;
  finished: Promise<void>;
}

/** Runs the turns that the stored state calls for. It holds nothing that a restart could lose. */
export class Coordinator {
  private readonly drives = new Map<string, Drive>();
  private readonly alarms = new Map<string, () => void>();
  private closed = false;

  constructor(
    private readonly context: Context,
    private readonly boards: Boards,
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
    const drive: Drive = { turns: [], woken: true, finished: Promise.resolve() };
    this.drives.set(id, drive);
    drive.finished = this.drive(id, drive);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const cancel of this.alarms.values()) cancel();
    const drives = [...this.drives.values()];
    for (const turn of drives.flatMap((drive) => drive.turns)) turn.interrupt();
    await Promise.all(drives.map((drive) => drive.finished));
  }

  private async drive(id: string, drive: Drive): Promise<void> {
    try {
      while (drive.woken && !this.closed) {
        drive.woken = false;
        if (await this.runNextTurns(id, drive)) drive.woken = true;
        else await this.rest(id);
      }
    } catch (error) {
      await this.degrade(id, error);
    } finally {
      this.drives.delete(id);
    }
  }

  private async runNextTurns(id: string, drive: Drive): Promise<boolean> {
    const { clock, newId } = this.context;
    const planned = await this.boards.change(id, (board) => planTurns(board, newId));
    if (planned.length === 0 || this.closed) return false;

    const startedMs = clock.awakeMs();
    drive.turns = planned.map((turn) => new SeatTurn(this.context, this.boards, id, turn));
    this.interruptStale(id, drive);
    const endings = await Promise.allSettled(drive.turns.map((turn) => turn.ended));
    drive.turns = [];

    const elapsedMs = Math.ceil(clock.awakeMs() - startedMs);
    await this.boards.change(id, (board) => {
      const { spent } = board.run;
      board.update({ spent: { ...spent, timeMs: spent.timeMs + elapsedMs } });
    });
    for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
    return true;
  }

  private interruptStale(id: string, { turns }: Drive): void {
    const { status, step } = this.boards.read(id).run;
    for (const turn of turns) {
      if (status !== "running" || turn.step !== step.number) turn.interrupt();
    }
  }

  private async rest(id: string): Promise<void> {
    const board = this.boards.read(id);
    const { status, cause, resumeAt } = board.run;
    this.context.log.info({ collaboration: id, cause }, `collaboration ${status}`);
    if (resumeAt !== null) this.resumeWhenDue(id, resumeAt);

    const seats = board.seats();
    const { agents } = this.context;
    await Promise.all(
      SEATS.map((seat) => agents.releaseSession(seats[seat].agent, sessionKey(id, seat))),
    );
  }

  private resumeWhenDue(id: string, resumeAt: number): void {
    const leftMs = resumeAt - this.context.clock.now();
    if (leftMs > 0) {
      this.setAlarm(id, Math.min(leftMs, WALL_CLOCK_POLL_MS), () =>
        this.resumeWhenDue(id, resumeAt),
      );
      return;
    }
    const resumeIfStillDue = (board: Board) => {
      if (board.run.resumeAt === resumeAt) resume(board);
    };
    this.boards.change(id, resumeIfStillDue).then(
      () => this.wake(id),
      () => this.setAlarm(id, STORE_RETRY_MS, () => this.wake(id)),
    );
  }

  /** A fault of our own stops the run where the user sees it. If even that cannot be stored, try later. */
  private async degrade(id: string, error: unknown): Promise<void> {
    this.context.log.error({ collaboration: id, err: error }, "the coordinator failed");
    const message = `The bridge itself failed: ${messageOf(error)}. Continue the run to try again.`;
    try {
      await this.boards.change(id, (board) => {
        if (board.run.status === "running")
          board.setStatus("degraded", { code: "internal", message });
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

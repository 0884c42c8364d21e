import type { codingMethods } from "../protocol/coding-api";
import {
  messageSchema,
  seatTurnSchema,
  statusSchema,
  type Summary,
} from "../protocol/collaboration";
import type { collaborationMethods } from "../protocol/collaboration-api";
import { isDiskFull } from "../protocol/errors";
import type { Handlers } from "../protocol/method";
import { STORE_RETRY_MS } from "../store/store";
import { Cleaner } from "./coding/cleaner";
import { createCodingHandlers } from "./coding/handlers";
import { type Context, exportDir, worktreesDir } from "./context";
import { createDemoRun } from "./demo";
import * as controls from "./flow/controls";
import { Coordinator } from "./flow/coordinator";
import { comment } from "./flow/user-comments";
import { filterOf } from "./listing";
import { artifactOf, draftOf, messagesOf } from "./reading";
import { exportFolder, looksExported } from "./receipt/export";
import { verifyFolder } from "./receipt/verify";
import { Sites } from "./site";
import type { StartRequest } from "./start/request";
import { Starter } from "./start/starter";
import type { Board } from "./state/board";
import { Boards } from "./state/boards";
import { detailOf, summaryOf } from "./views";

/** Looking into the folders of thousands of older runs waits until the daemon serves. */
const RUNS_CHECKED_AT_START = 100;
const LATE_CHECK_MS = 5000;

/** Collaborations as every surface sees them. */
export class Collaborations {
  private readonly boards: Boards;
  private readonly coordinator: Coordinator;
  private readonly starter: Starter;
  private cancelLateCheck: (() => void) | undefined;
  /** By run: cancels the repeat of an export that met a full disk. */
  private readonly exportRetries = new Map<string, () => void>();

  readonly cleaner: Cleaner;
  readonly codingHandlers: Handlers<typeof codingMethods>;
  readonly handlers: Handlers<typeof collaborationMethods> = {
    start: async (request) => this.begin(await this.starter.start(request)),
    demo: async (options) => this.begin(await createDemoRun(this.context, this.boards, options)),
    list: async (request) => {
      const { limit, cursor } = request;
      const filter = await filterOf(request);
      await this.boards.settled();
      const ids = this.boards.page(limit + 1, cursor, filter);
      const shown = ids.slice(0, limit);
      return {
        collaborations: shown.map((id) => summaryOf(this.boards.read(id), this.dirOf(id))),
        nextCursor: ids.length > limit ? (shown.at(-1) ?? null) : null,
      };
    },
    summary: ({ id }) => this.summary(id),
    get: ({ id }) =>
      this.read(id, (board, dir) => detailOf(board, dir, worktreesDir(this.context, board.id))),
    messages: ({ id, after, limit }) => this.read(id, (board) => messagesOf(board, after, limit)),
    turns: ({ id }) =>
      this.read(id, (board) => ({ turns: seatTurnSchema.array().parse(board.all("turns")) })),
    live: ({ id }) => ({ turns: this.coordinator.liveTurns(this.boards.resolve(id)) }),
    draft: ({ id, version }) => this.read(id, (board) => draftOf(board, version)),
    artifact: ({ id }) =>
      this.read(id, (board, dir) => {
        exportFolder(board, dir);
        return artifactOf(board, dir);
      }),
    verify: ({ id }) => this.read(id, (_board, dir) => dir).then((dir) => verifyFolder(dir)),
    comment: (request) => this.control(request.id, (board) => comment(board, request)),
    say: async ({ id, text, idempotencyKey = null }) =>
      messageSchema.parse(
        await this.control(id, (board) => controls.say(board, text, idempotencyKey)),
      ),
    decide: ({ id, item, text }) => this.steer(id, (board) => controls.decide(board, item, text)),
    pause: ({ id }) => this.steer(id, controls.pause),
    continue: async ({ id }) => {
      await this.checkAgentsOf(id);
      return this.steer(id, controls.resume);
    },
    cancel: ({ id }) => this.steer(id, controls.cancel),
  };

  constructor(private readonly context: Context) {
    const { store, events, clock } = context;
    this.boards = new Boards(store, events, clock, (board) => this.exportOrLog(board));
    this.starter = new Starter(context, this.boards);
    const sites = new Sites(context, this.boards);
    this.coordinator = new Coordinator(context, this.boards, sites);
    this.cleaner = new Cleaner(context, this.boards, sites, this.coordinator);
    this.codingHandlers = createCodingHandlers(context, this.boards, sites, this.cleaner);
  }

  /** Call once the last daemon's agent processes are gone. */
  recover(): void {
    const { boards } = this;
    this.exportStale(RUNS_CHECKED_AT_START);
    if (boards.count() > RUNS_CHECKED_AT_START) {
      this.cancelLateCheck = this.context.clock.after(LATE_CHECK_MS, () => this.exportStale());
    }
    const timed = boards.idsWithStatus("paused").filter((id) => boards.read(id).run.resumeAt);
    for (const id of [...boards.idsWithStatus("running"), ...timed, ...boards.idsWithOpenWork()]) {
      this.coordinator.wake(id);
    }
  }

  /** The agents that `start` would seat. Throws what it would, and starts nothing. */
  check(request: StartRequest): Promise<Summary["agents"]> {
    return this.starter.check(request);
  }

  runningIds(): string[] {
    return this.boards.idsWithStatus("running");
  }

  idempotencyKeyOf(id: string): string | null {
    return this.boards.read(id).run.idempotencyKey;
  }

  async resumeStopped(): Promise<void> {
    for (const id of this.boards.idsWithStatus("paused")) {
      await this.control(id, (board) => {
        if (board.run.cause?.code === controls.STOPPED.code) controls.resume(board);
      });
    }
  }

  drain(): Promise<void> {
    return this.coordinator.drain();
  }

  /** After a deliberate stop, runs stay paused until the user resumes them. */
  async stop({ deliberate }: { deliberate: boolean }): Promise<void> {
    this.cancelLateCheck?.();
    await this.coordinator.close();
    for (const cancel of this.exportRetries.values()) cancel();
    if (!deliberate) return;
    for (const id of [
      ...this.boards.idsWithStatus("running"),
      ...this.boards.idsWithStatus("paused"),
    ]) {
      await this.boards.change(id, controls.holdForStop);
    }
  }

  private begin(id: string): Promise<Summary> {
    this.coordinator.wake(id);
    return this.summary(id);
  }

  private async checkAgentsOf(prefix: string): Promise<void> {
    const seats = await this.read(prefix, (board) => {
      controls.requireUnfinished(board);
      return Object.values(board.seats());
    });
    await Promise.all(seats.map(({ agent }) => this.context.agents.check(agent)));
  }

  private async read<View>(
    prefix: string,
    view: (board: Board, dir: string) => View,
  ): Promise<View> {
    await this.boards.settled();
    const id = this.boards.resolve(prefix);
    return view(this.boards.read(id), this.dirOf(id));
  }

  private summary(prefix: string): Promise<Summary> {
    return this.read(prefix, summaryOf);
  }

  private async control<Result>(prefix: string, change: (board: Board) => Result): Promise<Result> {
    const id = this.boards.resolve(prefix);
    const result = await this.boards.change(id, change);
    this.coordinator.wake(id);
    return result;
  }

  private async steer(prefix: string, change: (board: Board) => void): Promise<Summary> {
    await this.control(prefix, change);
    return this.summary(prefix);
  }

  /** For the newest runs of each status, or for all. */
  private exportStale(limit?: number): void {
    for (const status of statusSchema.options) {
      const stale = this.boards
        .newestWithStatus(status, limit)
        .filter((id) => !looksExported(status, this.dirOf(id)));
      for (const id of stale) this.exportOrLog(this.boards.read(id));
    }
  }

  private dirOf(id: string): string {
    return exportDir(this.context, id);
  }

  /** The database holds it all, so a failed export is made up for at the next one. */
  private exportOrLog(board: Board): void {
    const { id } = board;
    const { log, clock } = this.context;
    this.exportRetries.get(id)?.();
    this.exportRetries.delete(id);
    try {
      exportFolder(board, this.dirOf(id));
    } catch (error) {
      const isPassing = isDiskFull(error);
      log[isPassing ? "warn" : "error"](
        { collaboration: id, err: error },
        "could not export the folder",
      );
      if (!isPassing) return;
      // A run that has ended has no next one.
      const retry = () =>
        void this.boards.settled().then(() => this.exportOrLog(this.boards.read(id)));
      this.exportRetries.set(id, clock.after(STORE_RETRY_MS, retry));
    }
  }
}

import { errorCodeOf, isDiskFull } from "../host/errors";
import { ACTIONS } from "../present/actions";
import {
  messageSchema,
  seatTurnSchema,
  statusSchema,
  type Summary,
} from "../protocol/collaboration";
import { type collaborationMethods, type Control, CONTROLS } from "../protocol/collaboration-api";
import type { Handlers } from "../protocol/method";
import { STORE_RETRY_MS } from "../store/store";
import { createDemoRun } from "./demo";
import { ActiveRuns } from "./engine/active-run";
import { type Context, exportDir, worktreesDir } from "./engine/context";
import * as controls from "./engine/flow/controls";
import { Coordinator } from "./engine/flow/coordinator";
import { comment } from "./engine/flow/user-comments";
import { artifactOf, draftOf, messagesOf } from "./engine/reading";
import { exportFolder, looksExported } from "./engine/receipt/export";
import { verifyReceipt } from "./engine/receipt/verify";
import type { StartRequest } from "./engine/start/request";
import { Starter } from "./engine/start/starter";
import { rootOf } from "./engine/state/filter";
import { RunStore } from "./engine/state/run-store";
import type { StoredRun } from "./engine/state/stored-run";
import { detailOf, summaryOf } from "./engine/views";
import { Cleaner } from "./modes/coding/cleaner";
import { createCodingHandlers } from "./modes/coding/handlers";
import { Trials } from "./modes/coding/trials";
import { dismiss } from "./modes/review/dismissal";

/** Looking into the folders of thousands of older runs waits until the daemon serves. */
const RUNS_CHECKED_AT_START = 100;
const LATE_CHECK_MS = 5000;

/** Collaborations as every surface sees them. */
export class Collaborations {
  private readonly runStore: RunStore;
  private readonly coordinator: Coordinator;
  private readonly starter: Starter;
  private cancelLateCheck: (() => void) | undefined;
  /** By run: cancels the repeat of an export that met a full disk. */
  private readonly exportRetries = new Map<string, () => void>();

  readonly cleaner: Cleaner;
  readonly trials: Trials;
  readonly codingHandlers: ReturnType<typeof createCodingHandlers>;
  readonly handlers: Handlers<typeof collaborationMethods> = {
    start: (request) => this.start(request),
    check: (request) => this.starter.check(request),
    demo: async (options) => this.begin(await createDemoRun(this.context, this.runStore, options)),
    list: async ({ limit, cursor, ...filter }) => {
      if (filter.repository !== undefined) filter.repository = await rootOf(filter.repository);
      return this.context.store.read(() => {
        const ids = this.runStore.page(limit + 1, cursor, filter);
        const shown = ids.slice(0, limit);
        return {
          collaborations: shown.map((id) => summaryOf(this.runStore.read(id), this.dirOf(id))),
          nextCursor: ids.length > limit ? (shown.at(-1) ?? null) : null,
        };
      });
    },
    summary: ({ id }) => this.summary(id),
    get: ({ id }) =>
      this.read(id, (stored, dir) => detailOf(stored, dir, worktreesDir(this.context, stored.id))),
    messages: ({ id, after, limit }) => this.read(id, (stored) => messagesOf(stored, after, limit)),
    turns: ({ id }) =>
      this.read(id, (stored) => ({ turns: seatTurnSchema.array().parse(stored.all("turns")) })),
    live: ({ id }) => ({ turns: this.coordinator.liveTurns(this.runStore.resolve(id)) }),
    draft: ({ id, version }) => this.read(id, (stored) => draftOf(stored, version)),
    artifact: async ({ id }) => {
      const artifact = await this.read(id, artifactOf);
      const stored = this.runStore.read(artifact.id);
      // A later status is exported once it is on disk.
      if (stored.run.status === artifact.status) exportFolder(stored, this.dirOf(stored.id));
      return artifact;
    },
    verify: async ({ id }) =>
      verifyReceipt(this.context.modes, (await this.summary(id)).dir, this.context.paths),
    comment: (request) => this.control(request.id, (stored) => comment(stored, request)),
    say: async ({ id, text, idempotencyKey = null }) =>
      messageSchema.parse(
        await this.control(id, (stored) => controls.say(stored, text, idempotencyKey)),
      ),
    decide: ({ id, item, text }) => this.steer(id, (stored) => controls.decide(stored, item, text)),
    dismiss: ({ id, finding, reason, undo }) =>
      this.steer(id, (stored) => dismiss(stored, finding, undo ? undefined : reason)),
    ...this.controlHandlers(),
  };

  constructor(private readonly context: Context) {
    this.runStore = new RunStore(context, (stored) => this.exportOrLog(stored));
    this.starter = new Starter(context, this.runStore);
    const activeRuns = new ActiveRuns(context, this.runStore);
    this.coordinator = new Coordinator(context, this.runStore, activeRuns);
    this.cleaner = new Cleaner(context, this.runStore, activeRuns, this.coordinator);
    this.trials = new Trials(context, this.cleaner.trials);
    this.codingHandlers = createCodingHandlers(
      context,
      this.runStore,
      activeRuns,
      this.cleaner,
      this.trials,
      (id) => this.begin(id),
    );
  }

  /** Call once the last daemon's agent processes are gone. */
  recover(): void {
    const { runStore } = this;
    this.exportStale(RUNS_CHECKED_AT_START);
    if (runStore.count() > RUNS_CHECKED_AT_START) {
      this.cancelLateCheck = this.context.clock.after(LATE_CHECK_MS, () => this.exportStale());
    }
    const timed = runStore.idsWithStatus("paused").filter((id) => runStore.read(id).run.resumeAt);
    for (const id of [
      ...runStore.idsWithStatus("running"),
      ...timed,
      ...runStore.idsWithOpenWork(),
    ]) {
      this.coordinator.wake(id);
    }
  }

  async start(request: StartRequest): Promise<Summary> {
    return this.begin(await this.starter.start(request));
  }

  /** The agents that `start` would seat. Throws what it would, except that there is nothing to do yet. */
  async check(request: StartRequest): Promise<Summary["agents"]> {
    try {
      return (await this.starter.check(request)).agents;
    } catch (error) {
      if (errorCodeOf(error) !== "nothing_to_review") throw error;
      return this.starter.pairOf(request);
    }
  }

  runningIds(): string[] {
    return this.runStore.idsWithStatus("running");
  }

  idempotencyKeyOf(id: string): string | null {
    return this.runStore.read(id).run.idempotencyKey;
  }

  async resumeStopped(): Promise<void> {
    for (const id of this.runStore.idsWithStatus("paused")) {
      await this.control(id, (stored) => {
        if (stored.run.cause?.code === controls.STOPPED.code) controls.resume(stored);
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
      ...this.runStore.idsWithStatus("running"),
      ...this.runStore.idsWithStatus("paused"),
    ]) {
      await this.runStore.change(id, controls.holdForStop);
    }
  }

  private begin(id: string): Promise<Summary> {
    this.coordinator.wake(id);
    return this.summary(id);
  }

  private controlHandlers() {
    const handler =
      (name: Control) =>
      async ({ id }: { id: string }) => {
        if (ACTIONS[name].spendsQuota) await this.checkAgentsOf(id);
        return this.steer(id, controls.CONTROL_EFFECTS[name]);
      };
    const entries = CONTROLS.map((name) => [name, handler(name)]);
    return Object.fromEntries(entries) as Record<Control, ReturnType<typeof handler>>;
  }

  private async checkAgentsOf(prefix: string): Promise<void> {
    const seats = await this.read(prefix, (stored) => {
      controls.requireUnfinished(stored);
      return Object.values(stored.seats());
    });
    await Promise.all(seats.map(({ agent }) => this.context.agents.check(agent)));
  }

  private read<View>(
    prefix: string,
    view: (stored: StoredRun, dir: string) => View,
  ): Promise<View> {
    return this.runStore.view(prefix, (stored) => view(stored, this.dirOf(stored.id)));
  }

  private summary(prefix: string): Promise<Summary> {
    return this.read(prefix, summaryOf);
  }

  private async control<Result>(
    prefix: string,
    change: (stored: StoredRun) => Result,
  ): Promise<Result> {
    const id = this.runStore.resolve(prefix);
    const result = await this.runStore.change(id, change);
    this.coordinator.wake(id);
    return result;
  }

  private async steer(prefix: string, change: (stored: StoredRun) => void): Promise<Summary> {
    await this.control(prefix, change);
    return this.summary(prefix);
  }

  /** For the newest runs of each status, or for all. */
  private exportStale(limit?: number): void {
    for (const status of statusSchema.options) {
      const stale = this.runStore
        .newestWithStatus(status, limit)
        .filter((id) => !looksExported(status, this.dirOf(id)));
      for (const id of stale) this.exportOrLog(this.runStore.read(id));
    }
  }

  private dirOf(id: string): string {
    return exportDir(this.context, id);
  }

  /** The database holds it all, so a failed export is made up for at the next one. */
  private exportOrLog(stored: StoredRun): void {
    const { id } = stored;
    const { log, clock } = this.context;
    this.exportRetries.get(id)?.();
    this.exportRetries.delete(id);
    try {
      exportFolder(stored, this.dirOf(id));
    } catch (error) {
      const isPassing = isDiskFull(error);
      log[isPassing ? "warn" : "error"](
        { collaboration: id, err: error },
        "could not export the folder",
      );
      if (!isPassing) return;
      // A run that has ended has no next one.
      const retry = async () => {
        const status = await this.read(id, ({ run }) => run.status);
        const current = this.runStore.read(id);
        if (current.run.status === status) this.exportOrLog(current);
      };
      this.exportRetries.set(
        id,
        clock.after(STORE_RETRY_MS, () => void retry()),
      );
    }
  }
}

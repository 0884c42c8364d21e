import { isDeepStrictEqual } from "node:util";
import { BridgeError } from "../protocol/errors";
import type { BridgeEvent } from "../protocol/events";
import type { Handlers, ParsedParamsOf } from "../protocol/method";
import {
  type Delivery,
  MAX_ROUTINES,
  type Receipt,
  type Schedule,
  type Task,
} from "../protocol/routine";
import type { PlannedRoutine, routineMethods } from "../protocol/routine-api";
import { isKnownZone, outcomeInWords } from "../present/routine-wording";
import type { Context, RoutineOptions } from "./context";
import { recordDelivery } from "./endings";
import { receiptView, Records, type RoutineRecord } from "./records";
import { followedBranch } from "./review-mark";
import { hasStarted, Runs } from "./runs";
import { readChange, readSchedule } from "./schedule/read";
import { Scheduler } from "./scheduler";
import { scheduleInWords, slotAfter, slotsFrom } from "./slots";

const SHOWN_SLOTS = 3;
/** A slot further ahead than this was taken by a clock that was wrong, and `resume` forgets it. */
const LONGEST_SETBACK_MS = 24 * 3_600_000;

/** Work on a schedule, as every surface sees it. */
export class Routines {
  private readonly context: Context;
  private readonly runs: Runs;
  private readonly scheduler: Scheduler;

  readonly handlers: Handlers<typeof routineMethods> = {
    preview: async (request) => {
      const now = this.context.clock.now();
      const schedule = await readSchedule(request, now);
      const upcoming = slotsFrom(schedule, slotAfter(schedule, now), SHOWN_SLOTS);
      return { schedule, scheduleInWords: scheduleInWords(schedule), upcoming };
    },
    add: (request) => this.add(request),
    edit: (request) => this.edit(request),
    list: () =>
      this.read((records) => ({
        routines: records.names().map((name) => records.view(records.routine(name))),
      })),
    get: ({ name }) => this.read(() => this.planned(name)),
    run: ({ name }) => this.runNow(name),
    pause: ({ name }) => this.change(name, () => ({ status: "paused", nextRunAt: null })),
    resume: ({ name }) => this.change(name, (routine) => this.resumed(routine)),
    remove: ({ name }) => this.remove(name),
    runs: ({ name, limit }) =>
      this.read((records) => {
        const found = records.newestReceipts(records.routine(name).name, limit + 1);
        return { receipts: found.slice(0, limit).map(receiptView), more: found.length > limit };
      }),
  };

  constructor(options: RoutineOptions) {
    this.context = { ...options, records: new Records(options.store, options.events) };
    this.runs = new Runs(this.context);
    this.scheduler = new Scheduler(this.context, this.runs);
  }

  /** Call once threads and collaborations have recovered. */
  async start(): Promise<void> {
    // First, so that a run which a crash cut off does not make the next slot an overlap.
    const started = this.context.records.openRuns().filter(hasStarted);
    await Promise.all(started.map(({ id }) => this.runs.advance(id)));
    for (const { id } of this.context.records.openRuns()) void this.runs.advance(id);
    this.scheduler.plan();
  }

  /** After a deliberate stop no slot is taken until `release`, whatever starts the daemon. */
  async stop({ deliberate }: { deliberate: boolean }): Promise<void> {
    this.scheduler.close();
    await Promise.all([deliberate && this.changeAll("active", "held"), this.runs.close()]);
  }

  async release(): Promise<void> {
    await this.changeAll("held", "active");
    this.scheduler.plan();
  }

  /** Give it every event of the daemon, so that it hears when a run's work has moved on. */
  notice(event: BridgeEvent): void {
    this.runs.notice(event);
  }

  /** Whether a routine with a destination started this collaboration. */
  reportsOn(collaboration: string): boolean {
    const { records } = this.context;
    const receipt = records.receipts.find({ collaboration });
    return receipt !== undefined && records.routine(receipt.routine).destination !== null;
  }

  reportedCollaborations(): Receipt[] {
    const reported = "WHERE collaboration IS NOT NULL AND delivery_key IS NOT NULL";
    return this.context.records.receipts.select(reported).map(receiptView);
  }

  /** Only inside `store.write`. A key that is not a report's is ignored. */
  delivered(key: string, delivery: Delivery): void {
    recordDelivery(this.context.records, key, delivery);
  }

  private async add(request: ParsedParamsOf<typeof routineMethods.add>): Promise<PlannedRoutine> {
    const { records, clock, runners, courier } = this.context;
    const { name, missed, destination } = request;
    const now = clock.now();
    const schedule = await readSchedule(request.schedule, now);
    if (destination !== null) await courier.check(destination);
    const task = await runners[request.task.kind].check(request.task);
    const reviewed = await this.firstMark(task);
    return this.write(() => {
      this.requireRoomFor(name);
      records.routines.insert({
        name,
        status: "active",
        pausedBecause: null,
        schedule,
        nextRunAt: slotAfter(schedule, now),
        lastSlot: null,
        missed,
        task,
        destination,
        failedRuns: 0,
        failedDeliveries: 0,
        reviewed,
        createdAt: now,
      });
      records.announce(name, { type: "changed" });
      return this.planned(name);
    });
  }

  private async edit(request: ParsedParamsOf<typeof routineMethods.edit>): Promise<PlannedRoutine> {
    const { records, clock, runners, courier } = this.context;
    const { name, missed, destination } = request;
    const old = records.routine(name);
    const schedule =
      request.schedule && (await readChange(old.schedule, request.schedule, clock.now()));
    if (destination && destination !== old.destination) await courier.check(destination);
    const task = request.task && (await runners[request.task.kind].check(request.task));
    const isElsewhere = task && !isDeepStrictEqual(followedBranch(task), followedBranch(old.task));
    const mark = isElsewhere && { reviewed: await this.firstMark(task) };
    return this.write(() => {
      const routine = records.routine(name);
      if (task && task.kind !== routine.task.kind && records.openRuns(name).length > 0) {
        const rule = "so it cannot change between one agent and a pair";
        throw new BridgeError(
          "conflict",
          `${name} has a run under way, ${rule}. Let it end first.`,
        );
      }
      records.changeRoutine(name, {
        ...(schedule && rescheduled(routine, schedule, clock.now())),
        ...(task && { task, failedRuns: 0 }),
        ...mark,
        ...(missed && { missed }),
        ...(destination !== undefined && { destination, failedDeliveries: 0 }),
      });
      return this.planned(name);
    });
  }

  private async firstMark(task: Task) {
    const { runners, clock } = this.context;
    return (await runners[task.kind].firstMark?.(task, clock.now())) ?? null;
  }

  private requireRoomFor(name: string): void {
    const names = this.context.records.names();
    if (names.includes(name)) {
      const advice = "Choose another name, or remove that one first.";
      throw new BridgeError("conflict", `There is already a routine named "${name}". ${advice}`);
    }
    if (names.length >= MAX_ROUTINES) {
      const limit = `There are ${MAX_ROUTINES} routines, which is the limit.`;
      throw new BridgeError("too_large", `${limit} Remove one that is finished or no longer used.`);
    }
  }

  private async runNow(name: string): Promise<Receipt> {
    const { records, clock } = this.context;
    const opened = await this.write(() => {
      const [open] = records.openRuns(records.routine(name).name);
      if (open) {
        const state = `A run of ${name} is still ${outcomeInWords(open.outcome)}`;
        throw new BridgeError("conflict", `${state}, and runs never overlap. Let it end first.`);
      }
      const now = clock.now();
      const facts = { trigger: "manual", outcome: "running" } as const;
      return records.addReceipt({ ...facts, routine: name, slot: now, startedAt: now });
    });
    await this.runs.advance(opened.id);
    return this.read(() => receiptView(records.receipts.find({ id: opened.id }) ?? opened));
  }

  private resumed({ name, status, schedule, lastSlot }: RoutineRecord): Partial<RoutineRecord> {
    if (status !== "paused") return { status: "active" };
    const now = this.context.clock.now();
    const isAhead = lastSlot !== null && lastSlot > now && lastSlot - now < LONGEST_SETBACK_MS;
    const nextRunAt = slotAfter(schedule, isAhead ? lastSlot : now);
    if (nextRunAt === null) throw noSlotLeft(name);
    return { status: "active", nextRunAt, pausedBecause: null, failedRuns: 0, failedDeliveries: 0 };
  }

  private async remove(name: string): Promise<{ stoppedRun: boolean }> {
    const { records, runners } = this.context;
    const { task } = records.routine(name);
    const [open] = records.openRuns(name);
    await this.write(() => {
      records.receipts.delete({ routine: name });
      records.routines.delete({ name });
      records.announce(name, { type: "removed" });
    });
    if (open && hasStarted(open)) await runners[task.kind].stop(open);
    return { stoppedRun: open !== undefined };
  }

  private change(name: string, changes: (routine: RoutineRecord) => Partial<RoutineRecord>) {
    const { records } = this.context;
    return this.write(() => {
      const routine = records.routine(name);
      if (routine.status === "finished") throw noSlotLeft(name);
      records.changeRoutine(name, changes(routine));
      return this.planned(name);
    });
  }

  private changeAll(from: RoutineRecord["status"], status: RoutineRecord["status"]): Promise<void> {
    const { store, records } = this.context;
    return store.write(() => {
      for (const { name } of records.routines.all({ status: from })) {
        records.changeRoutine(name, { status });
      }
    });
  }

  private planned(name: string): PlannedRoutine {
    const { records } = this.context;
    const routine = records.view(records.routine(name));
    const { schedule, nextRunAt } = routine;
    const count = isKnownZone(schedule.timeZone) ? SHOWN_SLOTS : 1;
    return { ...routine, upcoming: slotsFrom(schedule, nextRunAt, count) };
  }

  /** Any change may bring the next slot nearer. */
  private async write<Result>(change: () => Result): Promise<Result> {
    const result = await this.context.store.write(change);
    this.scheduler.plan();
    return result;
  }

  /** What a client has been told must still be true after a crash. */
  private read<View>(view: (records: Records) => View): Promise<View> {
    return this.context.store.read(() => view(this.context.records));
  }
}

/** One that is paused stays so, and one that had finished starts again. */
function rescheduled({ status }: RoutineRecord, schedule: Schedule, now: number) {
  if (status === "paused") return { schedule };
  const nextRunAt = slotAfter(schedule, now);
  if (nextRunAt === null) return { schedule, nextRunAt, status: "finished" as const };
  return { schedule, nextRunAt, status: status === "finished" ? ("active" as const) : status };
}

function noSlotLeft(name: string): BridgeError {
  const advice = "Run it now, or edit it to give it a new time.";
  return new BridgeError("conflict", `The time of ${name} has passed. ${advice}`);
}

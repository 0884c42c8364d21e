import * as z from "zod";
import { defineMethod } from "./method";
import { missedRuleSchema, receiptSchema, routineSchema, taskSchema } from "./routine";

export const routineNameSchema = z
  .string()
  .trim()
  .normalize()
  .toLowerCase()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,39}$/u,
    'A routine\'s name is one word of up to 40 letters, digits, "-" or "_", such as morning-triage.',
  );
const name = routineNameSchema;
const byName = z.strictObject({ name });

const words = z.string().max(200).optional();
const destination = z.string().trim().min(1).max(200).nullable();

export const scheduleRequestSchema = z
  .strictObject({
    when: words.describe("Such as: weekdays at 9am, every 2 hours, tomorrow 14:00, 0 9 * * 1-5."),
    every: words.describe("The words after 'every', such as 1h 30m."),
    cron: z.string().max(200).optional().describe("Five fields, or a nickname such as @daily."),
    everyMs: z.int().optional().describe("Elapsed time, counted from now."),
    at: words.describe("Such as 2027-01-05 09:00 or, with `when` or `every`, the time of day."),
    timeZone: z
      .string()
      .max(200)
      .optional()
      .describe("An IANA name, unless the words have one. Default: the daemon's."),
  })
  .describe("Words (when, every, at), or cron, or everyMs.");
export type ScheduleRequest = z.infer<typeof scheduleRequestSchema>;

const upcoming = z.array(z.number()).describe("The next three slots, in epoch milliseconds.");
const planned = routineSchema.extend({ upcoming });
export type PlannedRoutine = z.infer<typeof planned>;

export const routineMethods = {
  preview: defineMethod(
    "routine/preview",
    "Read a schedule and say when it would run, or ask what is unclear. Nothing is stored.",
    scheduleRequestSchema,
    planned.pick({ schedule: true, scheduleInWords: true, upcoming: true }),
  ),
  add: defineMethod(
    "routine/add",
    "Add a routine, once its agents, directory and destination are known to be usable.",
    z.strictObject({
      name,
      schedule: scheduleRequestSchema,
      task: taskSchema,
      missed: missedRuleSchema.default("run-once"),
      destination: destination.default(null),
    }),
    planned,
  ),
  edit: defineMethod(
    "routine/edit",
    "Change what is given, and keep the rest and the receipts. A run under way goes on as it began.",
    z.strictObject({
      name,
      schedule: scheduleRequestSchema
        .optional()
        .describe("It keeps its time zone unless one is given. A zone alone moves it there."),
      task: taskSchema.optional().describe("The whole task."),
      missed: missedRuleSchema.optional(),
      destination: destination.optional(),
    }),
    planned,
  ),
  list: defineMethod(
    "routine/list",
    "Every routine, by name.",
    z.strictObject({}),
    z.object({ routines: z.array(routineSchema) }),
  ),
  get: defineMethod("routine/get", "One routine, with its next slots.", byName, planned),
  run: defineMethod(
    "routine/run",
    "Start a run now, paused or not. The schedule does not move. Answers once it has begun.",
    byName,
    receiptSchema,
  ),
  pause: defineMethod(
    "routine/pause",
    "Start no more runs. One under way goes on.",
    byName,
    planned,
  ),
  resume: defineMethod("routine/resume", "Go on from the next slot.", byName, planned),
  remove: defineMethod(
    "routine/remove",
    "Delete a routine and its receipts, and stop a run under way. Its results stay.",
    byName,
    z.object({ stoppedRun: z.boolean() }),
  ),
  runs: defineMethod(
    "routine/runs",
    "A routine's receipts, newest first.",
    z.strictObject({ name, limit: z.int().min(1).max(500).default(20) }),
    z.object({ receipts: z.array(receiptSchema), more: z.boolean() }),
  ),
};

/** The subject of each is the routine's name. */
export const routineEventSchema = z.discriminatedUnion("type", [
  z
    .object({ type: z.literal("changed") })
    .describe("It is new or edited, or its status or next run moved."),
  z.object({ type: z.literal("removed") }),
  z.object({ type: z.literal("receipt"), receipt: receiptSchema }).describe("New or changed."),
]);
export type RoutineEvent = z.infer<typeof routineEventSchema>;

import { NotificationType } from "vscode-jsonrpc/node";
import * as z from "zod";
import { agentStatusSchema } from "./agents-api";
import { type BridgeEvent, bridgeEventSchema } from "./events";
import { mattermostStatusSchema } from "./mattermost-api";
import { defineMethod } from "./method";

const MINUTE_MS = 60_000;

const nothing = z.strictObject({});
const done = z.object({});

export const daemonStatusSchema = z.object({
  pid: z.int(),
  version: z.string(),
  protocolVersion: z.int(),
  node: z.string().describe("The version of Node that it runs on."),
  engine: z.enum(["node:sqlite", "sql.js"]),
  startedAt: z.number().describe("Epoch milliseconds."),
  stateDir: z.string(),
  configFile: z.string(),
  socket: z.string(),
  installation: z.string().describe("The folder that its program was copied from."),
  agents: z.array(agentStatusSchema),
  mattermost: mattermostStatusSchema.nullable().describe("Null unless it is configured."),
});
export type DaemonStatus = z.infer<typeof daemonStatusSchema>;

const restartDeadline = z.number().describe("When the turns that still run are cut off.");

// Clients and daemons of different versions meet through ping and restart, so those must not change.
export const daemonMethods = {
  ping: defineMethod(
    "daemon/ping",
    "A sign of life.",
    nothing,
    z.object({ pid: z.int(), version: z.string(), restartDeadline: restartDeadline.nullable() }),
  ),
  restart: defineMethod(
    "daemon/restart",
    "Hold new turns, let the running ones end, then hand over to a new daemon. It answers at once.",
    z.strictObject({
      waitMs: z
        .int()
        .min(0)
        .max(24 * 60 * MINUTE_MS)
        .default(30 * MINUTE_MS)
        .describe("For running turns. A further request can shorten the wait."),
      installation: z
        .string()
        .optional()
        .describe("The folder to restart from, unless it is older."),
    }),
    z.object({ restartDeadline }),
  ),
  status: defineMethod("daemon/status", "What is running, and where.", nothing, daemonStatusSchema),
  stop: defineMethod(
    "daemon/stop",
    "Pause all work and exit. The answer comes first.",
    nothing,
    done,
  ),
  resume: defineMethod("daemon/resume", "Resume the work that a stop paused.", nothing, done),
};

export const eventFilterSchema = z.strictObject({
  after: z.int().min(0).optional().describe("First replay the stored events after this id."),
  topic: z.enum(bridgeEventSchema.options.map((event) => event.shape.topic.value)).optional(),
  subject: z.string().optional(),
});
export type EventFilter = z.infer<typeof eventFilterSchema>;

export const subscribedSchema = z.object({
  latestId: z.int().describe("The newest stored event so far. Later ones arrive live."),
  missed: z
    .boolean()
    .describe("`after` is too old, so nothing was replayed: read the current state again."),
});
export type Subscribed = z.infer<typeof subscribedSchema>;

const subscription = z
  .int()
  .default(0)
  .describe("Chosen by the client, to tell apart the subscriptions of one connection.");

export const eventMethods = {
  subscribe: defineMethod(
    "events/subscribe",
    "Receive `event` notifications, with no gap or repeat. Replayed ones precede the answer.",
    eventFilterSchema.extend({ subscription }),
    subscribedSchema,
  ),
  unsubscribe: defineMethod(
    "events/unsubscribe",
    "End a subscription.",
    z.strictObject({ subscription }),
    done,
  ),
};

export const eventNotification = new NotificationType<{ subscription: number; event: BridgeEvent }>(
  "event",
);

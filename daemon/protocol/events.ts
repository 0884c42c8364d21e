import * as z from "zod";
import { agentEventSchema } from "./agents-api";
import { trialEventSchema } from "./coding";
import { collaborationEventSchema } from "./collaboration-api";
import { threadEventSchema } from "./conversation-api";
import { mattermostEventSchema } from "./mattermost-api";
import { routineEventSchema } from "./routine-api";

function topic<Name extends string, Payload extends z.ZodType>(name: Name, payload: Payload) {
  return z.object({
    id: z.int().nullable().describe("Rises with each stored event; null for a live-only one."),
    at: z.number().describe("Epoch milliseconds."),
    topic: z.literal(name),
    subject: z.string().describe("The id or name of what it is about."),
    payload,
  });
}

const daemonEventSchema = z
  .object({ type: z.literal("restarting"), deadline: z.number() })
  .describe("It holds new turns, and restarts when the running ones have ended. Never stored.");

export const bridgeEventSchema = z.discriminatedUnion("topic", [
  topic("collaboration", collaborationEventSchema),
  topic("routine", routineEventSchema),
  topic("agent", agentEventSchema),
  topic("thread", threadEventSchema),
  topic("mattermost", mattermostEventSchema),
  topic("trial", trialEventSchema),
  topic("daemon", daemonEventSchema),
]);
export type BridgeEvent = z.infer<typeof bridgeEventSchema>;

type WithoutStamp<Event> = Event extends unknown ? Omit<Event, "id" | "at"> : never;
export type NewEvent = WithoutStamp<BridgeEvent>;

import * as z from "zod";
import { defineMethod } from "./method";
import { rateLimitSchema } from "./turn";
import { runtimeInfoSchema } from "./worker";

export const agentStatusSchema = z.object({
  name: z.string(),
  runtime: z.string(),
  generation: z.int().describe("The one that takes new turns; 0 until the first use."),
  health: z.enum(["idle", "starting", "ready", "restarting", "failed"]),
  info: runtimeInfoSchema.nullable(),
  turnsInFlight: z.int(),
  draining: z.array(z.object({ generation: z.int(), turnsInFlight: z.int() })),
  rateLimits: z.array(rateLimitSchema),
  problem: z.string().nullable().describe("The last failure, or a change that awaits a reload."),
});
export type AgentStatus = z.infer<typeof agentStatusSchema>;

export const agentMethods = {
  list: defineMethod(
    "agent/list",
    "The agents that can be used.",
    z.strictObject({}),
    z.object({ agents: z.array(agentStatusSchema) }),
  ),
  reload: defineMethod(
    "agent/reload",
    "Swap an agent's worker for a new generation, without interrupting a turn.",
    z.strictObject({ agent: z.string() }),
    agentStatusSchema,
  ),
  allowFolder: defineMethod(
    "agent/allowFolder",
    "Add a folder to an agent's roots in the configuration, and reload that agent.",
    z.strictObject({ agent: z.string(), folder: z.string().describe("An absolute path.") }),
    agentStatusSchema,
  ),
};

export const agentEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("status"), status: agentStatusSchema }),
  z.object({ type: z.literal("removed") }).describe("It has left the config."),
]);
export type AgentEvent = z.infer<typeof agentEventSchema>;

import * as z from "zod";
import { MAX_USER_TEXT_CHARS } from "./collaboration-api";
import { defineMethod, type ParsedParamsOf } from "./method";
import { tokenUsageSchema } from "./turn";

const MAX_CONTEXT_CHARS = 200_000;
const MAX_WAIT_MS = 60_000;

export const opinionSchema = z.object({
  id: z.string(),
  agent: z.string(),
  model: z.string().nullable(),
  status: z.enum(["running", "answered", "failed"]),
  answer: z.string().nullable().describe("One agent's opinion. Nobody has checked or approved it."),
  problem: z.string().nullable().describe("Why it failed."),
  progress: z.string().nullable().describe("What the agent was last seen doing, while it runs."),
  caveats: z.array(z.string()),
  usage: tokenUsageSchema.nullable(),
});
export type Opinion = z.infer<typeof opinionSchema>;

export const opinionMethods = {
  ask: defineMethod(
    "opinion/ask",
    "Have one agent answer a question in one turn, with no shell and no web. It returns at once. For a day, the same request on the same files gives the same opinion and takes no further turn, unless it failed.",
    z.strictObject({
      question: z.string().trim().min(1).max(MAX_USER_TEXT_CHARS),
      context: z
        .string()
        .max(MAX_CONTEXT_CHARS)
        .default("")
        .describe("What the agent needs to know: the aim, the plan, what was tried, any output."),
      workspace: z
        .string()
        .optional()
        .describe("The agent reads a snapshot of its repository, with the uncommitted work."),
      agent: z.string().optional().describe("Default: the first agent that is not the caller."),
      caller: z.string().max(200).default("").describe("The name of the program that asks."),
      model: z.string().optional(),
      effort: z.string().optional(),
    }),
    opinionSchema,
  ),
  get: defineMethod(
    "opinion/get",
    "An opinion, as soon as its turn has ended or the wait is over.",
    z.strictObject({
      id: z.string().regex(/^[0-9a-f]{12}$/, "Give the opinion's whole id."),
      waitMs: z.int().min(0).max(MAX_WAIT_MS).default(0),
    }),
    opinionSchema,
  ),
};
export type OpinionRequest = ParsedParamsOf<typeof opinionMethods.ask>;

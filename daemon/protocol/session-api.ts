import * as z from "zod";
import { threadSchema } from "./conversation";
import { threadNameSchema as thread } from "./conversation-api";
import { defineMethod } from "./method";
import { agentCommandSchema, storedSessionSchema, terminalCommandSchema } from "./stored-session";

export const MAX_LISTED_SESSIONS = 100;

const holder = z
  .strictObject({ pid: z.int().positive(), identity: z.string().min(1) })
  .describe("A process, and what tells it from a later one with its pid.");
const loan = z.string().describe("From terminal/open.");
const agent = z.string().trim().min(1).optional();

export const ownSessionSchema = storedSessionSchema.extend({
  agent: z.string(),
  shortId: z.string().describe("The end of its id, which thread/copy also takes."),
  problem: z.string().nullable().describe("Why a thread cannot work in its folder."),
});
export type OwnSession = z.infer<typeof ownSessionSchema>;

export const sessionMethods = {
  openTerminal: defineMethod(
    "terminal/open",
    "Give up a thread's session for as long as the holder runs. Its requests wait meanwhile.",
    z.strictObject({ thread, holder }),
    z.object({ loan, agent: z.string(), cwd: z.string(), command: terminalCommandSchema }),
  ),
  terminalStarted: defineMethod(
    "terminal/started",
    "Make the agent's program the holder. Let it open the session only after the answer.",
    z.strictObject({ loan, holder }),
    z.object({}),
  ),
  terminalEnded: defineMethod(
    "terminal/ended",
    "The program has ended. Answers once the thread has its session again, and what was said.",
    z.strictObject({ loan }),
    z.object({}),
  ),
  closeTerminal: defineMethod(
    "terminal/close",
    "End the program that has a thread's session, and take the session back.",
    z.strictObject({ thread }),
    threadSchema,
  ),
  list: defineMethod(
    "thread/sessions",
    "The sessions that the user began in the agents' own programs, the latest first.",
    z.strictObject({ agent, limit: z.int().min(1).max(MAX_LISTED_SESSIONS).default(20) }),
    z.object({
      sessions: z.array(ownSessionSchema),
      problems: z.array(z.string()).describe("One for each agent that could not be asked."),
    }),
  ),
  copy: defineMethod(
    "thread/copy",
    "Have a new or idle thread go on from a copy of such a session. The original is only read.",
    z.strictObject({
      thread,
      session: z.string().trim().min(4).describe("Its id, or the end of that."),
      agent,
      cwd: z.string().min(1).optional().describe("In place of the session's own folder."),
    }),
    threadSchema,
  ),
  commands: defineMethod(
    "thread/commands",
    "The agent's own commands that thread/send can run in this thread.",
    z.strictObject({ thread }),
    z.object({ commands: z.array(agentCommandSchema) }),
  ),
};

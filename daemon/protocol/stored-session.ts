// What an agent's own program keeps and offers, apart from turns.
import * as z from "zod";

export const storedSessionSchema = z.object({
  id: z.string().describe("The runtime's own."),
  title: z.string(),
  cwd: z.string(),
  updatedAt: z.number().describe("Epoch milliseconds."),
});
export type StoredSession = z.infer<typeof storedSessionSchema>;

export const exchangeSchema = z.object({
  user: z.string(),
  answer: z.string().describe("All that the agent wrote back. Empty if nothing."),
  at: z.number().describe("When the user wrote, in epoch milliseconds."),
});
export type Exchange = z.infer<typeof exchangeSchema>;

export const historySchema = z.object({
  exchanges: z.array(exchangeSchema).describe("The latest, oldest first."),
  more: z.boolean().describe("Earlier ones were left out."),
});
export type History = z.infer<typeof historySchema>;

export const terminalCommandSchema = z.object({
  program: z.string(),
  args: z.array(z.string()),
  env: z
    .record(z.string(), z.string().nullable())
    .describe("Added to the user's own, such as where sessions are kept. Null unsets. No secrets."),
});
export type TerminalCommand = z.infer<typeof terminalCommandSchema>;

export const agentCommandSchema = z.object({
  name: z.string().describe("Without a slash."),
  description: z.string(),
});
export type AgentCommand = z.infer<typeof agentCommandSchema>;

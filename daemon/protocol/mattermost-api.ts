import * as z from "zod";
import { defineMethod } from "./method";

export const mattermostStatusSchema = z.object({
  state: z
    .enum(["connecting", "connected", "standby", "disconnected", "refused"])
    .describe("standby: another daemon serves this bot. refused: the token or the URL is wrong."),
  since: z.number().describe("When it entered that state, in epoch milliseconds."),
  url: z.string(),
  bot: z.string().nullable().describe("Its user name, once the token has been accepted."),
  reason: z.string().nullable().describe("Why it is not connected, and the fix."),
  failedAttempts: z.int().describe("Since it was last connected. It never stops trying."),
  unsent: z.int().describe("Messages that wait in the outbox."),
  problems: z
    .array(z.object({ at: z.number(), text: z.string() }))
    .describe("What stands in the way now, and what went wrong in the last day."),
});
export type MattermostStatus = z.infer<typeof mattermostStatusSchema>;

const account = z.strictObject({ url: z.string().max(2000), token: z.string().max(2000) });

export const mattermostMethods = {
  check: defineMethod(
    "mattermost/check",
    "Try an address and a token. Nothing is stored.",
    account,
    z.object({
      url: z.string(),
      bot: z.string().describe("The user name of the token's account."),
      isBot: z.boolean(),
      allowedUsers: z.array(z.string()).describe("Those now configured for that server."),
    }),
  ),
  connect: defineMethod(
    "mattermost/connect",
    "Check the account and the people, store the token in the .env and the rest in the configuration, and connect.",
    account.extend({ allowedUsers: z.array(z.string().trim().min(1).max(100)).min(1).max(200) }),
    mattermostStatusSchema,
  ),
  reconnect: defineMethod(
    "mattermost/reconnect",
    "Read the configuration and the token again. Answers after the first attempt to connect.",
    z.strictObject({}),
    mattermostStatusSchema,
  ),
  registerCommands: defineMethod(
    "mattermost/registerCommands",
    "Register /bridge and /reload in each of the bot's teams, or in one.",
    z.strictObject({
      team: z.string().trim().min(1).optional(),
      token: z.string().optional().describe("A team admin's, used once. By default the bot's."),
    }),
    z.object({ commands: z.array(z.object({ team: z.string(), trigger: z.string() })) }),
  ),
};

export const mattermostEventSchema = z
  .object({ type: z.literal("status"), status: mattermostStatusSchema })
  .describe("Its state or its problems changed. Never stored.");

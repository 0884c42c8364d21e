import * as z from "zod";
import type { WorkerSettings } from "../../protocol/worker";
import type { StoredSessions } from "../harness/adapter";
import { terminalCommand } from "../harness/terminal-command";
import { historyInFile, type Utterance } from "../harness/transcript";
import { modelArgs } from "./launch";
import { prepareSessionFile, sessionFileOf } from "./session-file";

const entrySchema = z.object({
  type: z.literal("message"),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  message: z.object({
    role: z.enum(["user", "assistant"]),
    content: z.union([
      z.string().transform((text) => [{ text }]),
      z.array(z.object({ text: z.string().default("") })),
    ]),
  }),
});

export function piSessions(settings: WorkerSettings): StoredSessions {
  return {
    read: (request) =>
      historyInFile(sessionFileOf(settings.dataDir, request.resume).path, request, utterancesIn),
    async terminal(session) {
      const { path } = await prepareSessionFile(settings.dataDir, session);
      const model = modelArgs(settings.provider, session.model ?? settings.model);
      return terminalCommand(settings, "PI_CODING_AGENT_DIR", ["--session", path, ...model]);
    },
  };
}

function utterancesIn(values: unknown[]): Utterance[] {
  const entries = values.flatMap((value) => entrySchema.safeParse(value).data ?? []);
  return entries.map(({ timestamp: at, message: { role, content } }) => ({
    speaker: role === "user" ? "user" : "agent",
    text: content.map(({ text }) => text).join(""),
    at,
  }));
}

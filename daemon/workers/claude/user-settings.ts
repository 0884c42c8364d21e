import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { agentFolders } from "../../host/agent-folders";
import { parseJson, textOf } from "../../host/read";

/** What a confined session keeps: how to log in, which model to use, and what the user forbids. */
const KEPT = [
  ...["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"],
  ...["proxyAuthHelper", "forceLoginMethod", "forceLoginOrgUUID"],
  ...["model", "modelOverrides", "modelSettings", "availableModels", "fallbackModel"],
  ...["effortLevel", "alwaysThinkingEnabled", "skipWebFetchPreflight"],
  // Without it, Claude Code could delete transcripts that the user chose to keep for longer.
  "cleanupPeriodDays",
];

const settingsSchema = z.looseObject({
  env: z.record(z.string(), z.coerce.string()).catch({}),
  permissions: z.object({ deny: z.array(z.string()) }).catch({ deny: [] }),
});

export function readJson(file: string): unknown {
  return parseJson(textOf(file));
}

/** Isolation drops the user's settings.json whole, so these are handed back to Claude Code. */
export async function keptUserSettings() {
  const bytes = await readFile(join(agentFolders().claude, "settings.json")).catch(() => undefined);
  // Claude Code, too, ignores a file that it cannot parse.
  const user = settingsSchema.safeParse(parseJson(new TextDecoder().decode(bytes))).data;
  const kept = Object.entries(user ?? {}).filter(([key]) => KEPT.includes(key));
  return {
    env: user?.env ?? {},
    settings: { ...Object.fromEntries(kept), permissions: user?.permissions },
  };
}

import { join } from "node:path";
import * as z from "zod";
import { agentFolders } from "../../host/agent-folders";
import { parseJson, textOf } from "../../host/read";
import type { Login } from "../../protocol/worker";

const loginsSchema = z.record(
  z.string(),
  z.object({ type: z.string() }).optional().catch(undefined),
);

/** Pi prefers the login that it has stored for a provider to any variable. */
export function loginTo(provider: string): Login {
  const stored = loginsSchema.safeParse(parseJson(userFile("auth.json"))).data?.[provider];
  return stored?.type === "oauth" ? "subscription" : "api_key";
}

/** The text of a file in Pi's own folder. */
export function userFile(name: string): string {
  return textOf(join(agentFolders().pi, name));
}

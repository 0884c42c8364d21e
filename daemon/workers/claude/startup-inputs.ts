import { join } from "node:path";
import * as z from "zod";
import { agentFolders, claudeStateFile } from "../../host/agent-folders";
import { statsOf } from "../../host/read";
import { checkoutAround, gitFolderOf } from "../../host/locations";
import { readJson } from "./user-settings";

const USER_FILES = ["settings.json", ".credentials.json"];
const PROJECT_FILES = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];
const GIT_FILES = ["HEAD", "logs/HEAD", "index"];

const serversSchema = z.object({ mcpServers: z.unknown().optional() });
/** Claude Code writes the rest of this file all the time. */
const stateSchema = serversSchema.extend({
  oauthAccount: z.object({ accountUuid: z.unknown().optional() }).optional(),
  projects: z.record(z.string(), serversSchema).optional(),
});

/**
 * Changes with what Claude Code reads as it starts in that folder, and not again: the login,
 * settings, MCP servers and the state of Git. CLAUDE.md and skills it reads at the first prompt.
 */
export function startupInputs(cwd: string): unknown {
  const root = checkoutAround(cwd);
  const files = [
    ...USER_FILES.map((name) => join(agentFolders().claude, name)),
    ...PROJECT_FILES.flatMap((name) => [join(cwd, name), join(root ?? cwd, name)]),
    ...(root ? GIT_FILES.map((name) => join(gitFolderOf(root), name)) : []),
  ];
  const state = stateSchema.safeParse(readJson(claudeStateFile())).data;
  return {
    folder: statsOf(cwd)?.ino,
    files: files.map((file) => statsOf(file)?.ctimeMs),
    account: state?.oauthAccount,
    servers: [state?.mcpServers, state?.projects?.[root ?? cwd]?.mcpServers ?? {}],
  };
}

import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "./paths";

/** Where each program keeps the user's settings and logins. */
export function agentFolders(env: Environment = process.env, home = homedir()) {
  return {
    codex: env.CODEX_HOME ?? join(home, ".codex"),
    claude: env.CLAUDE_CONFIG_DIR ?? join(home, ".claude"),
    pi: env.PI_CODING_AGENT_DIR ?? join(home, ".pi", "agent"),
  };
}

export function claudeStateFile(env: Environment = process.env, home = homedir()): string {
  return join(env.CLAUDE_CONFIG_DIR ?? home, ".claude.json");
}

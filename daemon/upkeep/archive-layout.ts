// What a backup holds. It is a .tar.gz with the manifest, the database and these folders at its top.
import { join } from "node:path";
import * as z from "zod";
import type { Paths } from "../host/paths";

export const MANIFEST = "backup.json";
export const DATABASE = "bridge.sqlite";
export const ATTACHMENTS = "attachments";

export const manifestSchema = z.object({
  format: z.literal("agent-bridge-backup/1"),
  version: z.string(),
  createdAt: z.number(),
  /** Where the files of threads were, since the database names them by their whole paths. */
  attachmentsDir: z.string(),
  threadFilesDir: z.string(),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** Those of the state folder, by their names in the archive. */
export function stateFolders(paths: Paths): Record<string, string> {
  return {
    artifacts: paths.artifactsDir,
    "thread-files": paths.threadFilesDir,
    agents: join(paths.stateDir, "agents"),
    repositories: join(paths.stateDir, "repositories"),
  };
}

export const LEFT_OUT = [
  "worktrees, caches and the checkouts of routines",
  "your repositories, which hold the commits of coding runs",
  "config.yaml, .env and the socket's token",
  "the agents' workspaces and logins, and the sessions that they keep in their own folders",
  "the daemon's log",
];

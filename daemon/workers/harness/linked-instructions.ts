import { homedir } from "node:os";
import { basename, join } from "node:path";
import { isInside, realPath } from "../../host/locations";
import type { WorkerSettings } from "../../protocol/worker";
import { unsupported } from "./adapter";
import type { SessionRequest } from "./hidden-paths";
import { reachOf } from "./session-reach";

/** A link to such a file is how people share one set of rules between programs and projects. */
const INSTRUCTIONS = /^(AGENTS|CLAUDE)[\w.]*\.md$/i;

/**
 * For a runtime that puts these files into its prompt with no tool call, and follows links to do
 * so. A repository could otherwise name any file of the user's as its instructions.
 */
export function refuseLinkedInstructions(
  { agent, protectedPaths }: WorkerSettings,
  request: SessionRequest,
  folders: string[],
  names: string[],
): void {
  const { access } = request.session;
  if (access === "full" || access === "confined") return;
  for (const folder of folders.map(realPath)) {
    // A link in the home folder, or above it, is the user's own and no repository's.
    if (isInside(realPath(homedir()), folder)) continue;
    for (const file of names.map((name) => join(folder, name))) {
      const target = realPath(file);
      if (INSTRUCTIONS.test(basename(target))) continue;
      if (reachOf(protectedPaths, request, [folder]).includes(target)) continue;
      throw unsupported(
        `${file} is a link to ${target}, which ${agent} may not read. Remove the link, or add its target to agents.${agent}.readable.`,
      );
    }
  }
}

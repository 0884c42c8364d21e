import { posix } from "node:path";
import { foldersAbove } from "../files/paths";
import { MODE, type CommitReader } from "./commit-reader";

const NAMES = ["AGENTS.md", "CLAUDE.md"];
const MAX_CHARS = 32_000;

export interface Instructions {
  path: string;
  text: string;
  truncated: boolean;
}

/**
 * The repository's guidance for agents, from its root down to `subfolder`. It is read from a
 * commit, so that no agent can rewrite it for its peer.
 */
export async function readInstructions(
  commits: CommitReader,
  commit: string,
  subfolder = "",
): Promise<Instructions[]> {
  const folders = subfolder ? ["", ...foldersAbove(subfolder), subfolder] : [""];
  const byContent = new Map<string, Instructions>();
  for (const path of folders.flatMap((folder) => NAMES.map((name) => posix.join(folder, name)))) {
    let entry = await commits.entry(commit, path);
    if (entry?.mode === MODE.link) {
      const target = (await commits.blob(entry.id)).toString();
      entry = await commits.entry(commit, posix.join(posix.dirname(path), target));
    }
    if (!entry || entry.mode === MODE.link || byContent.has(entry.id)) continue;
    const text = new TextDecoder().decode(await commits.blob(entry.id));
    const truncated = text.length > MAX_CHARS;
    byContent.set(entry.id, { path, text: text.slice(0, MAX_CHARS), truncated });
  }
  return [...byContent.values()];
}

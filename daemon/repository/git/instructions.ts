import { posix } from "node:path";
import { foldersAbove, isWithin } from "../files/paths";
import { MODE, type CommitReader, type TreeEntry } from "./commit-reader";

/** What Codex, Claude Code and Pi load, with the folder that it governs as the first group. */
const GUIDANCE =
  /^(?:(.*?)\/)??(?:AGENTS(?:\.override)?\.md|(?:\.claude\/)?CLAUDE\.md|\.claude\/rules\/.+\.md)$/;
const THIRD_PARTY = /(^|\/)(node_modules|vendor|third_party)\//;
const MAX_CHARS = 32_000;
/** Guidance for other folders is given whole up to this much, and past it only named. */
const MAX_CHARS_ELSEWHERE = 24_000;
const MAX_NAMED_ELSEWHERE = 100;
/** Claude Code's own limit. */
const MAX_IMPORT_DEPTH = 5;

export interface Instructions {
  path: string;
  /** Empty, and truncated, if the file is only named. */
  text: string;
  truncated: boolean;
  /** The folder that it governs, unless that is the whole repository. */
  folder?: string;
}

/**
 * The repository's guidance for agents, with the files that it imports. All that governs `places`,
 * which are files or folders, is given. It is read from a commit, so that no agent can rewrite it.
 */
export async function readInstructions(
  commits: CommitReader,
  commit: string,
  places: string[] = [],
): Promise<Instructions[]> {
  const entries = new Map((await commits.entries(commit)).map((entry) => [entry.path, entry]));
  const byContent = new Map<string, Instructions>();

  async function fileAt(path: string): Promise<TreeEntry | undefined> {
    let entry = entries.get(path);
    if (entry?.mode === MODE.link && entry.present) {
      const target = (await commits.blob(entry.id)).toString();
      entry = entries.get(posix.join(posix.dirname(path), target));
    }
    return entry?.present && entry.mode.startsWith("100") ? entry : undefined;
  }

  async function load(path: string, folder: string, depth = 0): Promise<void> {
    const entry = await fileAt(path);
    if (!entry || depth > MAX_IMPORT_DEPTH) return;
    const isGiven = [...foldersAbove(folder), folder, ""].some((above) =>
      byContent.has(`${entry.id} ${above}`),
    );
    if (isGiven) return;
    const text = new TextDecoder().decode(await commits.blob(entry.id));
    const truncated = text.length > MAX_CHARS;
    const piece = { path, text: text.slice(0, MAX_CHARS), truncated, ...(folder && { folder }) };
    byContent.set(`${entry.id} ${folder}`, piece);
    for (const name of importsIn(piece.text)) {
      await load(posix.join(posix.dirname(entry.path), name), folder, depth + 1);
    }
  }

  const files = [...entries.values()]
    .filter(({ path }) => GUIDANCE.test(path) && !isOverridden(path, entries))
    .map((entry) => ({ ...entry, folder: GUIDANCE.exec(entry.path)?.[1] ?? "" }))
    .sort((one, other) => one.folder.length - other.folder.length);
  const governs = ({ folder }: { folder: string }) =>
    ["", ...places].some((place) => isWithin(place, folder));
  const elsewhere = files.filter((file) => !governs(file) && !THIRD_PARTY.test(file.path));
  const isBrief = elsewhere.reduce((sum, { size }) => sum + size, 0) <= MAX_CHARS_ELSEWHERE;

  for (const { path, folder } of [...files.filter(governs), ...(isBrief ? elsewhere : [])]) {
    await load(path, folder);
  }
  const named = isBrief ? [] : elsewhere.slice(0, MAX_NAMED_ELSEWHERE);
  return [
    ...byContent.values(),
    ...named.map(({ path, folder }) => ({ path, text: "", truncated: true, folder })),
  ];
}

function isOverridden(path: string, entries: Map<string, TreeEntry>): boolean {
  return posix.basename(path) === "AGENTS.md" && entries.has(path.replace(/md$/, "override.md"));
}

/** `@docs/rules.md`, outside code. A name that is not in the commit finds nothing. */
function importsIn(text: string): string[] {
  const prose = text.replace(/^(```|~~~)[^]*?^\1/gm, "").replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/(?<!\S)@((?:\\ |\S)+)/g)].map(([, name = ""]) =>
    name.replaceAll("\\ ", " ").replace(/(#.*|[.,;:)]+)$/, ""),
  );
}

import picomatch from "picomatch";
import { messageOf } from "../../host/errors";
import { bounded } from "./bounded";
import { invalidInput } from "../../protocol/errors";
import { confinedPath, isWithin } from "./paths";
import { isBinary, splitLines } from "./text";
import { readIfPlain, walk, type WalkFilter } from "./walk";

const MAX_PATTERN_CHARS = 1000;
const MAX_SEARCHED_BYTES = 2 * 1024 * 1024;
const MAX_MATCH_CHARS = 300;
const BATCH_CHARS = 512 * 1024;
const BATCH_TIMEOUT_MS = 2000;
const SEARCH_TIME_MS = 15_000;

export interface Selection {
  /** A folder, a file or a glob. A glob without a slash matches at any depth. */
  glob?: string;
  includeIgnored?: boolean;
  /** The `nextOffset` of the page before. */
  offset?: number;
  limit?: number;
}

export interface SearchRequest extends Selection {
  /** A JavaScript regular expression, tried on each line. */
  pattern: string;
  ignoreCase?: boolean;
  timeoutMs?: number;
}

export interface Match {
  path: string;
  line: number;
  text: string;
}

interface TextFile {
  path: string;
  text: string;
}

export interface Page<Item> {
  items: Item[];
  /** Null on the last page. */
  nextOffset: number | null;
}

export interface SearchPage extends Page<Match> {
  /** Set if time ran out: files from this one on were not searched, so the glob must narrow. */
  stoppedAt: string | null;
  /** How many files were too large to search, or not plain files. */
  skipped: number;
}

export async function listFiles(root: string, selection: Selection): Promise<Page<string>> {
  const { offset = 0, limit = 500 } = selection;
  const paths: string[] = [];
  for await (const { path } of selectedFiles(root, selection)) {
    if (paths.push(path) > offset + limit) break;
  }
  return pageOf(paths, offset, limit);
}

export async function searchFiles(root: string, request: SearchRequest): Promise<SearchPage> {
  const { offset = 0, limit = 100, timeoutMs = SEARCH_TIME_MS } = request;
  const pattern = compile(request);
  const deadline = performance.now() + timeoutMs;
  let matches: Match[] = [];
  const enough = () => matches.length > offset + limit;
  let stoppedAt: string | null = null;
  let skipped = 0;

  // Starting the watchdog costs more than searching a small file, so files share one.
  let batch: TextFile[] = [];
  let batchChars = 0;
  const searchBatch = async () => {
    matches = matches.concat(await matchesIn(batch, pattern, offset + limit + 1 - matches.length));
    batch = [];
    batchChars = 0;
  };

  for await (const { path, folder, name } of selectedFiles(root, request)) {
    if (performance.now() >= deadline) stoppedAt = path;
    if (stoppedAt !== null || enough()) break;
    const bytes = readIfPlain(folder, name, MAX_SEARCHED_BYTES);
    if (!bytes) skipped++;
    if (!bytes || isBinary(bytes)) continue;
    batch.push({ path, text: bytes.toString() });
    batchChars += bytes.length;
    if (batchChars > BATCH_CHARS) await searchBatch();
  }
  await searchBatch();
  return { ...pageOf(matches, offset, limit), stoppedAt, skipped };
}

const matchesIn = bounded(
  { pattern: "The regular expression", ms: () => BATCH_TIMEOUT_MS },
  (files: TextFile[], pattern: RegExp, wanted: number) => {
    const matches: Match[] = [];
    for (const { path, text } of files) {
      for (const [index, line] of splitLines(text).entries()) {
        if (matches.length >= wanted) return matches;
        const at = line.search(pattern);
        if (at >= 0) matches.push({ path, line: index + 1, text: excerpt(line, at) });
      }
    }
    return matches;
  },
);

function selectedFiles(root: string, { glob = "", includeIgnored = false }: Selection) {
  const wanted = confinedPath(root, glob);
  const anyDepth = !wanted.includes("/");
  const pattern = picomatch.makeRe(anyDepth ? `**/${wanted || "*"}` : wanted, { dot: true });
  const { base, negated } = picomatch.scan(wanted, { unescape: true });
  const start = anyDepth || negated ? "" : base;

  const keep: WalkFilter = (path, { isFolder, ignored, matchesGlob }) => {
    if (ignored && !includeIgnored) return false;
    if (isFolder) return isWithin(path, start) || isWithin(start, path);
    return isWithin(path, wanted) || matchesGlob;
  };
  return walk(root, keep, pattern);
}

function compile({ pattern, ignoreCase }: SearchRequest): RegExp {
  if (pattern === "" || pattern.length > MAX_PATTERN_CHARS) {
    throw invalidInput(`A pattern has 1 to ${MAX_PATTERN_CHARS} characters.`);
  }
  try {
    return new RegExp(pattern, ignoreCase ? "i" : "");
  } catch (error) {
    throw invalidInput(
      `${messageOf(error)}. Put \\ before a character such as ( or [ to match it.`,
    );
  }
}

function excerpt(line: string, at: number): string {
  if (line.length <= MAX_MATCH_CHARS) return line;
  const start = Math.max(0, at - MAX_MATCH_CHARS / 3);
  return `${start > 0 ? "…" : ""}${line.slice(start, start + MAX_MATCH_CHARS)}…`;
}

function pageOf<Item>(found: Item[], offset: number, limit: number): Page<Item> {
  const end = offset + limit;
  return { items: found.slice(offset, end), nextOffset: found.length > end ? end : null };
}

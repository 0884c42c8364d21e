import { open } from "node:fs/promises";
import { parseJson } from "../../host/read";
import type { Exchange, History } from "../../protocol/stored-session";

/** A session's file can hold gigabytes of tools' output. Only this much of its end is read. */
const HISTORY_BYTES = 32 * 2 ** 20;

/** One thing that the user or the agent wrote. */
export interface Utterance {
  speaker: "user" | "agent";
  text: string;
  at: number;
}

export interface HistoryRequest {
  since: number;
  limit: number;
}

/** The values on the first or last `bytes` of a file of JSON lines. A cut or damaged line is skipped. */
export async function jsonLinesAt(path: string, side: "start" | "end", bytes: number) {
  const file = await open(path, "r");
  try {
    const { size } = await file.stat();
    const buffer = Buffer.alloc(Math.min(size, bytes));
    await file.read({ buffer, position: side === "start" ? 0 : size - buffer.length });
    const values = buffer.toString().split("\n").map(parseJson);
    return { values: values.filter((value) => value !== undefined), isWhole: size <= bytes };
  } finally {
    await file.close();
  }
}

export async function historyInFile(
  path: string,
  request: HistoryRequest,
  utterancesIn: (entries: unknown[]) => Utterance[],
): Promise<History> {
  const { values, isWhole } = await jsonLinesAt(path, "end", HISTORY_BYTES);
  return historyOf(utterancesIn(values), request, isWhole);
}

/** `isWhole` says whether the utterances go back to the start of the session. */
export function historyOf(
  utterances: Utterance[],
  { since, limit }: HistoryRequest,
  isWhole: boolean,
): History {
  const all: Exchange[] = [];
  for (const { speaker, text, at } of utterances.filter(({ text }) => text.trim() !== "")) {
    const last = all.at(-1);
    if (speaker === "user") all.push({ user: text, answer: "", at });
    else if (last) last.answer = last.answer ? `${last.answer}\n\n${text}` : text;
  }
  const wanted = all.filter(({ at }) => at >= since);
  const reachesBack = isWhole || utterances.some(({ at }) => at < since);
  return { exchanges: wanted.slice(-limit), more: wanted.length > limit || !reachesBack };
}

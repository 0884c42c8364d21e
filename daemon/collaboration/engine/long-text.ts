// A transaction cannot wait for a thread. So one that needs slow work on a long text is undone,
// and run again once a thread has the result.
import { sha256 } from "../../host/sha256";
import { charsIn, inThread, SHORT_CHARS } from "../../host/threads";

/** The gate reads the same draft at every step of a run. */
const REMEMBERED_RESULTS = 12;

/** For work that only goes through a text once, and does not parse it. */
export const isQuickToScan = (...texts: string[]) => charsIn(texts) <= 100_000;

type Results = Map<string, unknown>;

/** The latest is last. */
const recent: Results = new Map();
const underway = new Map<string, Promise<unknown>>();
/** Set while an attempt of `patiently` runs: what it has been given so far. */
let atHand: Results | undefined;

class NotAtHand extends Error {
  constructor(
    readonly key: string,
    readonly workOut: () => Promise<unknown>,
  ) {
    super("A result has to be worked out first.");
  }
}

/**
 * Gives the same pure function. Within `patiently`, its work on long texts is done in a thread.
 * Its results are shared, so nobody may change one.
 */
export function onLongTexts<Args extends string[], Result>(
  name: string,
  work: (...texts: Args) => Result,
  isQuick: NoInfer<(...texts: Args) => boolean> = (...texts) => charsIn(texts) <= SHORT_CHARS,
): (...texts: Args) => Result {
  const elsewhere = inThread(name, work);
  return (...texts) => {
    if (isQuick(...texts)) return work(...texts);
    const key = [name, ...texts.map(sha256)].join();
    const holder = [atHand, recent].find((results) => results?.has(key));
    if (!holder && atHand) throw new NotAtHand(key, () => elsewhere(...texts));

    const result = holder ? (holder.get(key) as Result) : work(...texts);
    atHand?.set(key, result);
    remember(key, result);
    return result;
  };
}

/** Starts `attempt` at once. It may be run several times, so what it does must be undone if it throws. */
export async function patiently<Result>(attempt: () => Promise<Result>): Promise<Result> {
  const results: Results = new Map();
  for (;;) {
    try {
      return await withResults(results, attempt);
    } catch (error) {
      if (!(error instanceof NotAtHand)) throw error;
      results.set(error.key, await resultFor(error));
    }
  }
}

function withResults<Result>(results: Results, attempt: () => Result): Result {
  const outer = atHand;
  atHand = results;
  try {
    return attempt();
  } finally {
    atHand = outer;
  }
}

function resultFor({ key, workOut }: NotAtHand): Promise<unknown> {
  const result = underway.get(key) ?? workOut().finally(() => underway.delete(key));
  underway.set(key, result);
  return result;
}

function remember(key: string, result: unknown): void {
  recent.delete(key);
  recent.set(key, result);
  for (const old of [...recent.keys()].slice(0, -REMEMBERED_RESULTS)) recent.delete(old);
}

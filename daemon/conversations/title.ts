import { redact } from "../host/secrets";
import { excerpt } from "../present/plain-text";
import type { Store } from "../store/store";

/** Ends what a surface puts before the user's own words. */
export const END_OF_QUOTATIONS = "That is the end of the quotations. The user's message follows.";

const TITLE_CHARACTERS = 80;
const READ_CHARACTERS = 2000;

/** The first line. Lists are seen by more eyes than a thread is, so it shows no key. */
export function titleOf(text: string, secrets: string[] = []): string {
  const start = redact(text.trimStart().slice(0, READ_CHARACTERS), secrets);
  return excerpt(start.split("\n", 1).join(), TITLE_CHARACTERS);
}

/** Read each time, so that it follows a request that is corrected or withdrawn. */
export function titleOfThread(store: Store, thread: string): string | null {
  const marker = `\n${END_OF_QUOTATIONS}\n`;
  const first = store.get(
    `SELECT substr(text, coalesce(nullif(instr(text, ?), 0) + ?, 1), ?) AS words
     FROM thread_turns WHERE thread = ? AND text != '' ORDER BY number LIMIT 1`,
    [marker, marker.length, READ_CHARACTERS, thread],
  );
  return (first && titleOf(String(first.words))) || null;
}

// Naming a workspace file with "@". The page compiles this too.
import type { FileMatch } from "./messages";

const SHOWN_MATCHES = 8;

export interface Mention {
  /** Where its "@" is. */
  start: number;
  query: string;
}

/** The mention that ends at the caret. An "@" inside a word, as in an address, is none. */
export function mentionAt(text: string, caret: number): Mention | undefined {
  const query = /(?:^|[\s(])@([^\s@]*)$/.exec(text.slice(0, caret))?.[1];
  return query === undefined ? undefined : { start: caret - query.length - 1, query };
}

/** The best first: a name that starts so, a name that has it, then a path that has it. */
export function matchFiles(files: FileMatch[], typed: string): FileMatch[] {
  const query = typed.toLowerCase();
  const ranked = files.flatMap((file) => {
    const path = file.path.toLowerCase();
    const name = path.slice(path.lastIndexOf("/") + 1);
    const rank = [name.startsWith(query), name.includes(query), path.includes(query)].indexOf(true);
    return rank === -1 ? [] : [{ file, rank }];
  });
  return ranked
    .sort((a, b) => a.rank - b.rank || a.file.path.length - b.file.path.length)
    .slice(0, SHOWN_MATCHES)
    .map(({ file }) => file);
}

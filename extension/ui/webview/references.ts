import type { FileReference } from "../pages/messages";

/**
 * It can begin only where a word does, so a long word is passed over once.
 * Brackets count only around a name after a slash, as in the route "app/(shop)/[id]/page.tsx".
 */
const FILE_AND_LINE =
  /(?<![\p{L}\p{N}_$@.:/\\+)\]-])((?:[\p{L}\p{N}_$@./+-]|(?<=\/)[[(]{1,2}[\w.-]{1,50}[\])]{1,2}){1,500}):(\d{1,7})(?:[:–-]\d{1,7})?(?!\w)/gu;
/** Unlike the command "node src/a.js:3", its first word is already a path. */
const PATH_WITH_SPACES = /^(?=[^\s/]*\/)([^:]{1,500}):(\d{1,7})(?:[:–-]\d{1,7})?$/;
const LINK_TO_FILE = /^((?:[A-Za-z]:[/\\])?[^:#?]{1,500})(?:(?::|#L)(\d{1,7})[\w:-]*)?$/;
/** Unlike "12:30" or "v1.2:3". */
const LOOKS_LIKE_A_FILE = /(\.\p{L}[\p{L}\p{N}]*|\/[^/]*\p{L}[^/]*)$/u;

/** Parts a text at each `file:line`. */
export function splitAtFiles(text: string): { text: string; file?: FileReference }[] {
  const parts = [];
  let next = 0;
  for (const { 0: whole, 1: path = "", 2: line, index } of text.matchAll(FILE_AND_LINE)) {
    if (!LOOKS_LIKE_A_FILE.test(path)) continue;
    parts.push(
      { text: text.slice(next, index) },
      { text: whole, file: { path, line: Number(line) } },
    );
    next = index + whole.length;
  }
  return [...parts, { text: text.slice(next) }].filter((part) => part.text !== "");
}

/** Backticks show where a name ends, so between them it can hold spaces and any other sign. */
export function fileInCode(code: string): FileReference | undefined {
  const [, path, line] = PATH_WITH_SPACES.exec(code) ?? [];
  if (!path?.includes(" ") || !LOOKS_LIKE_A_FILE.test(path)) return undefined;
  return { path, line: Number(line) };
}

/** As in `[the cart](src/cart.ts:12)` or `(src/cart.ts#L12)`. A target with a scheme is none. */
export function fileInTarget(target: string): FileReference | undefined {
  const [, path, line = "1"] = LINK_TO_FILE.exec(target) ?? [];
  if (path === undefined || /^[/\\]{2}/.test(path) || !LOOKS_LIKE_A_FILE.test(path))
    return undefined;
  return { path, line: Number(line) };
}

/** As a browser would read it. One with a user's name can pass for another site, so it is none. */
export function webAddress(target: string): string | undefined {
  if (!/^https?:\/\//i.test(target) || !URL.canParse(target)) return undefined;
  const { href, username, password } = new URL(target);
  return username === "" && password === "" ? href : undefined;
}

import wrapAnsi from "wrap-ansi";
import { plainText } from "../../present/plain-text";

/** A passage that an agent or a user wrote. Each of its lines is shown behind a bar. */
export interface Quote {
  quote: string;
}

/** A string is always one line of the CLI's own, whatever was interpolated into it. */
export type Line = string | Quote;

export interface Sink {
  write(text: string): unknown;
  /** Set on a terminal. */
  columns?: number;
}

const QUOTE_BAR = "  │ ";
const CONTINUATION = "    ";
const MIN_COLUMNS = 20;

/** The only way to standard output and error, so nothing that it is given can drive a terminal. */
export class Output {
  constructor(
    readonly json: boolean,
    private readonly stdout: Sink = process.stdout,
    private readonly stderr: Sink = process.stderr,
  ) {}

  get isTerminal(): boolean {
    return this.stdout.columns !== undefined;
  }

  /** A command's result: the value with --json, else the lines. */
  report(value: unknown, lines: Line[]): void {
    if (this.json) this.stdout.write(`${safeJson(value)}\n`);
    else this.print(lines);
  }

  /** For people only: left out with --json. */
  print(lines: Line[]): void {
    if (!this.json) this.stdout.write(layOut(lines, this.stdout.columns));
  }

  /** Text with no frame around it, for a pipe or a file. Left out with --json. */
  document(text: string): void {
    if (!this.json) this.stdout.write(plainText(text));
  }

  /** To standard error, with or without --json. */
  warn(lines: Line[]): void {
    this.stderr.write(layOut(lines, this.stderr.columns));
  }

  fail(code: string, message: string): void {
    const [first, ...rest] = plainText(message).trim().split("\n");
    this.warn([`error: ${first ?? ""}`, ...rest.map((line) => `  ${line}`)]);
    this.report({ error: { code, message } }, []);
  }
}

function layOut(lines: Line[], columns: number | undefined): string {
  // A terminal that reports no usable width does its own wrapping.
  const width = columns !== undefined && columns >= MIN_COLUMNS ? columns : undefined;
  return lines
    .flatMap((line) => (typeof line === "string" ? ownRows(line, width) : quotedRows(line, width)))
    .map((row) => `${row.trimEnd()}\n`)
    .join("");
}

/** Breaks between words only, so that a path can still be copied. */
function ownRows(line: string, width: number | undefined): string[] {
  const text = plainText(line).replace(/[\n\t]/g, " ");
  if (width === undefined) return [text];
  const rows = wrapAnsi(text, width - CONTINUATION.length, { trim: false }).split("\n");
  return rows
    .filter((row, index) => index === 0 || row.trim() !== "")
    .map((row, index) => (index === 0 ? row : CONTINUATION + row.trimStart()));
}

/** Wraps here, because the terminal would start the rest of a long line without the bar. */
function quotedRows({ quote }: Quote, width: number | undefined): string[] {
  const text = plainText(quote).trimEnd().replaceAll("\t", "    ");
  const wrapped =
    width === undefined
      ? text
      : wrapAnsi(text, width - QUOTE_BAR.length, { hard: true, trim: false });
  return wrapped.split("\n").map((row) => QUOTE_BAR + row);
}

/** JSON.stringify leaves C1 and bidi controls as they are. Escaped, they parse to the same value. */
function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

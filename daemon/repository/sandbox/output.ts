import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";

export const REDACTED = "REDACTED";

const SHOWN = { head: 8 * 1024, tail: 24 * 1024 };
const LOGGED = { head: 10 * 1024 * 1024, tail: SHOWN.tail };

/** Keeps the start and the end of a command's output in memory, and far more of it in a file. */
export class Output {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;
  private readonly log?: number;

  /** A secret may be cut in two between chunks, so a line waits for its end. */
  private unfinishedLine = "";

  constructor(
    logFile?: string,
    private readonly secrets: string[] = [],
  ) {
    if (!logFile) return;
    mkdirSync(dirname(logFile), { recursive: true, mode: 0o700 });
    this.log = openSync(logFile, "w", 0o600);
  }

  add(chunk: Buffer): void {
    if (this.secrets.length === 0) {
      this.keep(chunk);
      return;
    }
    const text = this.unfinishedLine + chunk.toString("latin1");
    const end = text.length > LOGGED.head ? text.length : text.lastIndexOf("\n") + 1;
    this.unfinishedLine = text.slice(end);
    this.keep(this.withoutSecrets(text.slice(0, end)));
  }

  /** The last line that says something. */
  latest(): string {
    const recent = Buffer.concat([this.head, this.tail]).subarray(-1000);
    return plain(recent.toString()).trim().split("\n").at(-1) ?? "";
  }

  private withoutSecrets(text: string): Buffer {
    const hide = (rest: string, secret: string) =>
      rest.replaceAll(Buffer.from(secret).toString("latin1"), REDACTED);
    return Buffer.from(this.secrets.reduce(hide, text), "latin1");
  }

  private keep(chunk: Buffer): void {
    this.writeLog(chunk.subarray(0, Math.max(0, LOGGED.head - this.total)));
    const room = SHOWN.head - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(-SHOWN.tail);
    this.total += chunk.length;
  }

  /** Plain text: no colours, and nothing that a terminal would obey. */
  summary(): { output: string; omittedBytes: number } {
    this.keep(this.withoutSecrets(this.unfinishedLine));
    this.unfinishedLine = "";
    const omittedBytes = this.total - this.head.length - this.tail.length;
    const text = Buffer.concat([this.head, gap(omittedBytes), this.tail]).toString();
    return { output: plain(text), omittedBytes };
  }

  close(): void {
    const unlogged = this.total - LOGGED.head;
    if (unlogged > 0) {
      this.writeLog(Buffer.concat([gap(unlogged - LOGGED.tail), this.tail.subarray(-unlogged)]));
    }
    if (this.log !== undefined) closeSync(this.log);
  }

  private writeLog(bytes: Buffer): void {
    try {
      if (this.log !== undefined && bytes.length > 0) writeFileSync(this.log, bytes);
    } catch {
      // A full disk costs the log, but neither the run's result nor the daemon.
    }
  }
}

function plain(text: string): string {
  const lines = stripVTControlCharacters(text).replace(/\r\n?/g, "\n");
  return lines.replace(/[^\P{Cc}\n\t]/gu, "");
}

function gap(bytes: number): Buffer {
  return Buffer.from(bytes > 0 ? `\n[${bytes} bytes of output left out]\n` : "");
}

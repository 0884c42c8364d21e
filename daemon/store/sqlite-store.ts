import type { Engine, EngineName, Row, SqlValue, Store } from "./store";

/** Transactions and text handling, the same on either engine. */
export class SqliteStore implements Store {
  readonly engine: EngineName;
  /** Present only while a transaction is open. */
  private onCommit: (() => void)[] | undefined;
  private lastFlush: Promise<unknown> = Promise.resolve();
  private closing: Promise<void> | undefined;

  constructor(private readonly sqlite: Engine) {
    this.engine = sqlite.name;
  }

  all(sql: string, params: SqlValue[] = []): Row[] {
    return this.sqlite.query(sql, params.map(escapeValue)).map(unescapeRow);
  }

  get(sql: string, params?: SqlValue[]): Row | undefined {
    return this.all(sql, params)[0];
  }

  run(sql: string, params?: SqlValue[]): void {
    if (!this.onCommit) throw new Error("store.run works only inside store.write.");
    this.all(sql, params);
  }

  // Not async, so that a nested call throws into the outer transaction and undoes it.
  write<Result>(change: () => Result): Promise<Result> {
    if (this.onCommit) throw new Error("Calls of store.write do not nest.");
    return this.commit(change);
  }

  afterCommit(callback: () => void): void {
    if (!this.onCommit) throw new Error("store.afterCommit works only inside store.write.");
    this.onCommit.push(callback);
  }

  async read<View>(view: () => View): Promise<View> {
    for (;;) {
      const [seen, flush] = [view(), this.lastFlush];
      const [{ status }] = await Promise.allSettled([flush]);
      if (status === "fulfilled") return seen;
      if (flush === this.lastFlush) return view();
    }
  }

  copyTo(file: string): Promise<void> {
    return this.sqlite.copyTo(file);
  }

  close(): Promise<void> {
    this.closing ??= Promise.allSettled([this.lastFlush]).then(() => this.sqlite.close());
    return this.closing;
  }

  private async commit<Result>(change: () => Result): Promise<Result> {
    if (this.closing) throw new Error("The store is closed.");
    const callbacks: (() => void)[] = [];
    this.onCommit = callbacks;
    let result: Result;
    try {
      result = inTransaction(this.sqlite, change);
    } finally {
      this.onCommit = undefined;
    }
    this.lastFlush = this.sqlite.flush();
    await this.lastFlush;
    // Each on its own: one that throws must not make a stored change look failed.
    for (const callback of callbacks) queueMicrotask(callback);
    return result;
  }
}

export function inTransaction<Result>(sqlite: Engine, change: () => Result): Result {
  sqlite.exec("BEGIN IMMEDIATE");
  try {
    const result = change();
    if (result instanceof Promise) throw new Error("A transaction cannot wait for a promise.");
    sqlite.exec("COMMIT");
    return result;
  } catch (error) {
    try {
      sqlite.exec("ROLLBACK");
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
    }
    throw error;
  }
}

// The engines cut text at a NUL, drop a leading byte order mark and replace lone surrogates.
// Those are stored as U+FDD0, which Unicode sets aside for internal use, and four hex digits.
const FRAGILE = /[\0\uFEFF\uFDD0\p{Surrogate}]/gu;
const ESCAPED = /\uFDD0([0-9a-f]{4})/g;

function escapeValue(value: SqlValue): SqlValue {
  if (typeof value !== "string") return value;
  return value.replace(
    FRAGILE,
    (unit) => `\uFDD0${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Changes the row itself. */
function unescapeRow(row: Row): Row {
  for (const column of Object.keys(row)) {
    const value = row[column];
    if (typeof value === "string" && value.includes("\uFDD0")) row[column] = unescapeText(value);
  }
  return row;
}

function unescapeText(text: string): string {
  return text.replace(ESCAPED, (_match, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

export type SqlValue = string | number | null;
export type Row = Record<string, SqlValue>;

/** How soon work that could not be stored, as on a full disk, is tried again. */
export const STORE_RETRY_MS = 2000;

/** One SQLite file. Reads are synchronous; every change happens inside `write`. */
export interface Store {
  readonly engine: "node:sqlite" | "sql.js";
  all(sql: string, params?: SqlValue[]): Row[];
  get(sql: string, params?: SqlValue[]): Row | undefined;
  /** Only inside `write`. */
  run(sql: string, params?: SqlValue[]): void;
  /**
   * Runs `change` at once, as one transaction, and resolves when that is on disk.
   * If `change` throws, nothing is kept and the promise rejects. Calls do not nest.
   */
  write<Result>(change: () => Result): Promise<Result>;
  /** Only inside `write`: runs once this transaction is on disk, in commit order. */
  afterCommit(callback: () => void): void;
  /** Reads see a change before it is on disk. This resolves once no earlier write is under way. */
  flushed(): Promise<unknown>;
  /** What `view` gives of a state that is on disk. It runs again if a write that it saw is undone. */
  readSaved<View>(view: () => View): Promise<View>;
  /** Writes the database, as it stands at this call, to a new private file. */
  copyTo(file: string): Promise<void>;
  close(): Promise<void>;
}

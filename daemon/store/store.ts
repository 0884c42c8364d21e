export type SqlValue = string | number | null;
export type Row = Record<string, SqlValue>;

/** How soon work that could not be stored, as on a full disk, is tried again. */
export const STORE_RETRY_MS = 2000;

/** One SQLite file. Every change happens inside `write`, and what is told to others comes from `read`. */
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
  /** What `view` gives of a state that is on disk. It runs again if a write that it saw is undone. */
  read<View>(view: () => View): Promise<View>;
  /** Writes the database, as it stands at this call, to a new private file. */
  copyTo(file: string): Promise<void>;
  close(): Promise<void>;
}

export type EngineName = Store["engine"];

/** The little that differs between the two ways to run SQLite. */
export interface Engine {
  readonly name: EngineName;
  query(sql: string, params?: SqlValue[]): Row[];
  /** Runs any number of statements. */
  exec(sql: string): void;
  /** Called once the file is known to be ours. Until then the engine changes nothing. */
  prepareForWriting(): void;
  /**
   * Resolves when all commits so far are on disk, in the order of the calls.
   * Before it rejects, the engine goes back to what the disk holds.
   */
  flush(): Promise<void>;
  /** Writes all commits so far to a file that does not exist, which either engine can open. */
  copyTo(file: string): Promise<void>;
  close(): void;
}

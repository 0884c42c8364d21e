import type { Row, SqlValue, Store } from "./store";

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

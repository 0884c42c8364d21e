import { existsSync, readFileSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Database, SqlJsStatic } from "sql.js";
import { type Deferred, deferred } from "../host/deferred";
import { BridgeError } from "../protocol/errors";
import { hasContent } from "./database-files";
import type { Engine, Row, SqlValue } from "./store";

const LONG_TEXT_CHARS = 1000;

export async function openSqlJs(file: string): Promise<Engine> {
  const log = [`${file}-wal`, `${file}-journal`].find(hasContent);
  if (log) {
    throw new BridgeError(
      "bad_state_folder",
      `${log} holds changes that sql.js, the storage engine of Node ${process.version}, cannot read. ` +
        "Start Agent Bridge once on Node 22.13 or newer. Do not delete that file.",
    );
  }
  const { default: initSqlJs } = await import("sql.js");
  return new SqlJsEngine(await initSqlJs(), file);
}

/** Keeps the database in memory, and makes commits durable by replacing the whole file. */
class SqlJsEngine implements Engine {
  readonly name = "sql.js";
  private database: Database;
  private waiting: Deferred<void>[] = [];
  private saving = false;

  constructor(
    private readonly sqlJs: SqlJsStatic,
    private readonly file: string,
  ) {
    this.database = this.load();
  }

  query(sql: string, params: SqlValue[] = []): Row[] {
    // sql.js encodes a text letter by letter, which would hold up all other work. Bytes it copies.
    let index = 0;
    const slotFor = () => (isLongText(params[index++]) ? "CAST(? AS TEXT)" : "?");
    const statement = this.database.prepare(sql.replaceAll("?", slotFor));
    try {
      statement.bind(params.map((value) => (isLongText(value) ? Buffer.from(value) : value)));
      const rows: Row[] = [];
      while (statement.step()) rows.push(statement.getAsObject() as Row);
      return rows;
    } finally {
      statement.free();
    }
  }

  exec(sql: string): void {
    this.database.exec(sql);
  }

  prepareForWriting(): void {
    this.exec("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = ON");
  }

  flush(): Promise<void> {
    const saved = deferred();
    this.waiting.push(saved);
    if (!this.saving) queueMicrotask(() => void this.saveWaiting());
    this.saving = true;
    return saved.promise;
  }

  copyTo(file: string): Promise<void> {
    return writeFile(file, this.image(), { flag: "wx", mode: 0o600 });
  }

  close(): void {
    this.database.close();
  }

  /** Commits made while one image is being written all share the next. */
  private async saveWaiting(): Promise<void> {
    while (this.waiting.length > 0) {
      const batch = this.waiting.splice(0);
      try {
        await replaceDurably(this.file, this.image());
        for (const waiter of batch) waiter.resolve();
      } catch (error) {
        // Later commits may build on the lost ones, so they are undone as well.
        this.database.close();
        this.database = this.load();
        this.prepareForWriting();
        for (const waiter of [...batch, ...this.waiting.splice(0)]) waiter.reject(error);
      }
    }
    this.saving = false;
  }

  private image(): Uint8Array {
    const image = this.database.export();
    // Exporting reopens the database, which forgets its pragmas.
    this.prepareForWriting();
    return image;
  }

  private load(): Database {
    return new this.sqlJs.Database(existsSync(this.file) ? readFileSync(this.file) : undefined);
  }
}

function isLongText(value: SqlValue | undefined): value is string {
  return typeof value === "string" && value.length > LONG_TEXT_CHARS;
}

/** The temporary name is fixed, so that crashes cannot pile up copies of the database. */
async function replaceDurably(file: string, bytes: Uint8Array): Promise<void> {
  const temporary = `${file}.tmp`;
  const handle = await open(temporary, "w", 0o600);
  try {
    await handle.writeFile(bytes);
    await handle.sync();
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
  await rename(temporary, file);

  if (process.platform === "win32") return;
  const folder = await open(dirname(file), "r");
  await folder.sync().finally(() => folder.close());
}

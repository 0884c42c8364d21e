import { closeSync, existsSync, openSync, renameSync } from "node:fs";
import { BridgeError } from "../protocol/errors";
import { hasContent } from "./database-files";
import type { Engine, Row } from "./store";

/** Far more than the source holds. Only a list's filter makes new ones. */
const MAX_KEPT_STATEMENTS = 500;

interface Statement {
  all(...params: unknown[]): Row[];
}

/** The part of node:sqlite that is used here; the types of Node 20 do not have it. */
interface NodeSqlite {
  DatabaseSync: new (
    file: string,
    options?: { readOnly: boolean },
  ) => {
    prepare(sql: string): Statement;
    exec(sql: string): void;
    close(): void;
  };
}

export function loadNodeSqlite(): NodeSqlite | undefined {
  return process.getBuiltinModule("node:sqlite") as NodeSqlite | undefined;
}

export function openNodeSqlite(file: string): Engine {
  const sqlite = loadNodeSqlite();
  if (!sqlite) {
    const message = `Node ${process.version} has no node:sqlite. Use Node 22.13 or newer.`;
    throw new BridgeError("bad_state_folder", message);
  }
  if (!existsSync(file)) create(sqlite, file);
  const open = (readOnly: boolean) => {
    const opened = new sqlite.DatabaseSync(file, { readOnly });
    opened.exec("PRAGMA busy_timeout = 5000");
    return opened;
  };
  // Closing a connection that may write moves the log into the database, even a damaged one.
  let database = open(hasContent(`${file}-wal`));

  // Preparing a statement takes longer than running it.
  const statements = new Map<string, Statement>();
  function prepared(sql: string): Statement {
    if (statements.size > MAX_KEPT_STATEMENTS) statements.clear();
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  return {
    name: "node:sqlite",
    query: (sql, params = []) => {
      // It would bind 1 as 1.0, where sql.js binds an integer.
      const values = params.map((value) =>
        typeof value === "number" && Number.isSafeInteger(value) ? BigInt(value) : value,
      );
      return prepared(sql).all(...values);
    },
    exec: (sql) => database.exec(sql),
    prepareForWriting: () => {
      const checked = database;
      database = open(false);
      statements.clear();
      checked.close();
      database.exec(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
      );
    },
    flush: () => Promise.resolve(),
    copyTo: (copy) => {
      closeSync(openSync(copy, "wx", 0o600));
      database.prepare("VACUUM INTO ?").all(copy);
      return Promise.resolve();
    },
    close: () => database.close(),
  };
}

/** Under another name at first, so that an empty file is always a damaged one. */
function create(sqlite: NodeSqlite, file: string): void {
  const temporary = `${file}.tmp`;
  // SQLite gives the WAL the permissions of the database.
  closeSync(openSync(temporary, "w", 0o600));
  const database = new sqlite.DatabaseSync(temporary);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; VACUUM");
  } finally {
    database.close();
  }
  renameSync(temporary, file);
}

import { existsSync } from "node:fs";
import { isDiskFull, messageOf } from "../host/errors";
import { BridgeError } from "../protocol/errors";
import { hasContent, isCutShort } from "./database-files";
import { migrations } from "./migrations";
import { loadNodeSqlite, openNodeSqlite } from "./node-sqlite-engine";
import { openSqlJs } from "./sql-js-engine";
import { inTransaction, SqliteStore } from "./sqlite-store";
import type { Engine, EngineName, Store } from "./store";

/** "AgBr", in the file's header. */
const APPLICATION_ID = 0x41674272;

/** Opens or creates the database and brings its schema up to date. One that is refused stays as it is. */
export async function openStore(file: string, engine: EngineName = bestEngine()): Promise<Store> {
  if (isCutShort(file)) throw unreadable(file, "it is cut short");
  if (!existsSync(file) && hasContent(`${file}-wal`)) {
    const message = `${file} is missing, but ${file}-wal holds changes to it. Put the database back, or move that file away too to start afresh.`;
    throw new BridgeError("bad_state_folder", message);
  }
  const sqlite = engine === "sql.js" ? await openSqlJs(file) : openNodeSqlite(file);
  try {
    const version = schemaVersion(sqlite, file);
    sqlite.prepareForWriting();
    if (version < migrations.length) await migrate(sqlite, version);
    return new SqliteStore(sqlite);
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

function bestEngine(): EngineName {
  return loadNodeSqlite() ? "node:sqlite" : "sql.js";
}

function schemaVersion(sqlite: Engine, file: string): number {
  const scalar = (sql: string) => Object.values(sqlite.query(sql)[0] ?? {})[0];
  const refusal = (problem: string) => new BridgeError("bad_state_folder", `${file} ${problem}`);

  let health: unknown;
  try {
    health = scalar("PRAGMA quick_check(1)");
  } catch (error) {
    if (isDiskFull(error)) throw error;
    health = messageOf(error);
  }
  if (health !== "ok") throw unreadable(file, String(health));

  if (scalar("SELECT count(*) FROM sqlite_schema") === 0) return 0;
  if (scalar("PRAGMA application_id") !== APPLICATION_ID) {
    throw refusal(
      "is another program's database. Move it away, or set AGENT_BRIDGE_STATE to another folder.",
    );
  }
  const version = Number(scalar("PRAGMA user_version"));
  if (version > migrations.length) {
    throw refusal(
      `was written by a newer Agent Bridge (schema ${version}; this one knows ${migrations.length}). Update Agent Bridge.`,
    );
  }
  return version;
}

function unreadable(file: string, reason: string): BridgeError {
  const advice =
    "Restore a backup with `agent-bridge restore FILE`, or move it away to start afresh.";
  return new BridgeError(
    "bad_state_folder",
    `${file} cannot be read as a database (${reason}). ${advice}`,
  );
}

async function migrate(sqlite: Engine, fromVersion: number): Promise<void> {
  inTransaction(sqlite, () => {
    for (const migration of migrations.slice(fromVersion)) sqlite.exec(migration);
    sqlite.exec(`PRAGMA application_id = ${APPLICATION_ID}`);
    sqlite.exec(`PRAGMA user_version = ${migrations.length}`);
  });
  await sqlite.flush();
}

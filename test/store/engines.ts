import { join } from "node:path";
import { describe, onTestFinished } from "vitest";
import type { EngineName } from "../../daemon/store/store";
import { openStore } from "../../daemon/store/open-store";
import type { Store } from "../../daemon/store/store";
import { lacks } from "../support/needs";
import { scratchFolder } from "../support/scratch";

export function onEachEngine(suite: (engine: EngineName) => void): void {
  describe("sql.js", () => suite("sql.js"));
  describe.skipIf(lacks("node:sqlite"))("node:sqlite", () => suite("node:sqlite"));
}

export function databaseFile(): string {
  return join(scratchFolder(), "bridge.sqlite");
}

/** A store with a table `notes`, closed when the test ends. */
export async function openNotes(file: string, engine: EngineName): Promise<Store> {
  const store = await openStore(file, engine);
  onTestFinished(() => store.close());
  await store.write(() =>
    store.run("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT) STRICT"),
  );
  return store;
}

export function addNote(store: Store, text: string): void {
  store.run("INSERT INTO notes (text) VALUES (?)", [text]);
}

export function notes(store: Store) {
  return store.all("SELECT text FROM notes ORDER BY id").map((row) => row.text);
}

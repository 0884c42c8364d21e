import { expect } from "vitest";
import { openStore } from "../../daemon/store/open-store";

/** With no daemon on it. This is SQLite's full check; a start makes only the quick one. */
export async function expectIntact(database: string): Promise<void> {
  const store = await openStore(database);
  try {
    expect(store.all("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
    expect(store.all("PRAGMA foreign_key_check")).toEqual([]);
  } finally {
    await store.close();
  }
}

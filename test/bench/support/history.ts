import { randomBytes } from "node:crypto";
import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { openStore } from "../../../daemon/store/open-store";
import type { Store } from "../../../daemon/store/store";
import { type TestBridge, testBridge } from "../../support/daemon";

/** A stopped daemon's home that holds so many completed runs: the demo's report, and copies of it. */
export async function bridgeWithHistory(runs: number) {
  const bridge = testBridge();
  const workspace = join(bridge.home, "project");
  const { id } = await (await bridge.connect()).call(collaborationMethods.demo, { workspace });
  expect((await bridge.cli(["watch", id])).exitCode).toBe(0);
  await bridge.stop();

  const copies = Array.from({ length: runs - 1 }, () => randomBytes(6).toString("hex"));
  const store = await openStore(bridge.paths.database);
  await store.write(() => {
    const inserts = copyingStatements(store);
    for (const copy of copies) for (const sql of inserts) store.run(sql, [copy, id]);
  });
  await store.close();
  for (const copy of copies) copyResult(bridge, id, copy);
  return { bridge, workspace, id };
}

/** One for each table with rows of a run. Each takes the new id, then the old. */
function copyingStatements(store: Store): string[] {
  const names = (sql: string) => store.all(sql).map(({ name }) => String(name));
  return names("SELECT name FROM sqlite_schema WHERE type = 'table'").flatMap((table) => {
    const key = table === "collaborations" ? "id" : "collaboration_id";
    const columns = names(`PRAGMA table_info(${table})`);
    if (!columns.includes(key)) return [];
    const values = columns.map((column) => (column === key ? "?" : `"${column}"`));
    return `INSERT INTO ${table} SELECT ${values.join(", ")} FROM ${table} WHERE ${key} = ?`;
  });
}

/** Without these files, the next daemon would export the run again. */
function copyResult({ paths }: TestBridge, from: string, to: string): void {
  mkdirSync(join(paths.artifactsDir, to));
  for (const name of ["receipt.json", "final.md"]) {
    linkSync(join(paths.artifactsDir, from, name), join(paths.artifactsDir, to, name));
  }
}

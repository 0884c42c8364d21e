import { newId } from "../../daemon/host/ids";
import type { Store } from "../../daemon/store/store";

/** Stores so many copies of a collaboration's rows, and gives their ids, oldest first. */
export async function copyRun(store: Store, id: string, length: number): Promise<string[]> {
  const copies = Array.from({ length }, newId);
  const inserts = copyingStatements(store);
  await store.write(() => {
    for (const copy of copies) for (const sql of inserts) store.run(sql, [copy, id]);
  });
  return copies;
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

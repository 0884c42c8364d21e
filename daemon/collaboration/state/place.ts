import { resolve, sep } from "node:path";

/** Some folders with all that is beneath them, or everywhere else. */
export interface Place {
  folders: string[];
  elsewhere: boolean;
}

const AFTER_SEPARATOR = String.fromCharCode(sep.charCodeAt(0) + 1);

/** Made of ranges, which can use the indexes and, unlike LIKE, find no pattern in a name. */
export function placeCondition({ folders, elsewhere }: Place): { sql: string; values: string[] } {
  const selections = folders.flatMap((given) => {
    const folder = resolve(given);
    const stem = folder.endsWith(sep) ? folder.slice(0, -1) : folder;
    return ["workspace", "repository"].map((column) => ({
      sql: `SELECT rowid FROM collaborations WHERE ${column} = ? OR (${column} >= ? AND ${column} < ?)`,
      values: [folder, stem + sep, stem + AFTER_SEPARATOR],
    }));
  });
  const here = selections.map(({ sql }) => sql).join(" UNION ALL ");
  // As a query of its own, it walks an index and not the table's wide rows.
  const others = `SELECT rowid FROM collaborations WHERE rowid NOT IN (${here})`;
  return {
    sql: `rowid IN (${elsewhere ? others : here})`,
    values: selections.flatMap(({ values }) => values),
  };
}

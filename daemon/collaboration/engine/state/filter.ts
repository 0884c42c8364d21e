import { isAbsolute, resolve, sep } from "node:path";
import { hasWords } from "../../../present/plain-text";
import type { collaborationMethods } from "../../../protocol/collaboration-api";
import { invalidInput } from "../../../protocol/errors";
import type { ParsedParamsOf } from "../../../protocol/method";
import { UserRepository } from "../../../repository/git/user-repository";
import type { SqlValue, Store } from "../../../store/store";

/** A run must meet all that is given. Its repository is the root of a checkout. */
export type Filter = Omit<ParsedParamsOf<typeof collaborationMethods.list>, "limit" | "cursor">;

/** A checkout that has since been deleted is still found by its old path. */
export async function rootOf(folder: string): Promise<string> {
  if (!isAbsolute(folder)) {
    throw invalidInput(`The repository "${folder}" is not an absolute path. Give the whole path.`);
  }
  return UserRepository.open(folder).then(
    ({ root }) => root,
    () => resolve(folder),
  );
}

interface Condition {
  sql: string;
  values: SqlValue[];
}

export function conditionsOf(store: Store, filter: Filter) {
  const { workspace, elsewhere, status, mode, repository, text } = filter;
  const conditions: Condition[] = [];
  if (workspace) conditions.push(placeCondition({ folders: [workspace].flat(), elsewhere }));
  if (status) conditions.push(isAmong("status", [status].flat()));
  if (mode) conditions.push({ sql: "mode = ?", values: [mode] });
  if (repository !== undefined) conditions.push({ sql: "repository = ?", values: [repository] });
  if (text?.trim()) conditions.push(isAmong("id", idsWithWords(store, text)));
  return conditions;
}

function isAmong(column: string, choices: string[]): Condition {
  return {
    sql: `${column} IN (SELECT value FROM json_each(?))`,
    values: [JSON.stringify(choices)],
  };
}

/** Not with LIKE, which knows the letter case of ASCII alone. */
function idsWithWords(store: Store, text: string): string[] {
  const rows = store.all("SELECT id, goal FROM collaborations");
  return rows.filter(({ goal }) => hasWords(String(goal), text)).map(({ id }) => String(id));
}

/** Some folders with all that is beneath them, or everywhere else. */
interface Place {
  folders: string[];
  elsewhere: boolean;
}

const AFTER_SEPARATOR = String.fromCharCode(sep.charCodeAt(0) + 1);

/** Made of ranges, which can use the indexes and, unlike LIKE, find no pattern in a name. */
export function placeCondition({ folders, elsewhere }: Place): Condition {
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

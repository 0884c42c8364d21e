import type { Mode, Status } from "../../protocol/collaboration";
import { hasWords } from "../../protocol/words";
import type { SqlValue, Store } from "../../store/store";
import { type Place, placeCondition } from "./place";

/** A run must meet all that is given. */
export interface Filter {
  place?: Place;
  statuses?: Status[];
  mode?: Mode;
  /** The root of a checkout. */
  repository?: string;
  text?: string;
}

interface Condition {
  sql: string;
  values: SqlValue[];
}

export function conditionsOf(store: Store, filter: Filter) {
  const { place, statuses, mode, repository, text } = filter;
  const conditions: Condition[] = [];
  if (place) conditions.push(placeCondition(place));
  if (statuses) conditions.push(isAmong("status", statuses));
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

import type { Row, SqlValue } from "./store";

// The engines cut text at a NUL, drop a leading byte order mark and replace lone surrogates.
// Those are stored as U+FDD0, which Unicode sets aside for internal use, and four hex digits.
const FRAGILE = /[\0\uFEFF\uFDD0\p{Surrogate}]/gu;
const ESCAPED = /\uFDD0([0-9a-f]{4})/g;

export function escapeValue(value: SqlValue): SqlValue {
  if (typeof value !== "string") return value;
  return value.replace(
    FRAGILE,
    (unit) => `\uFDD0${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Changes the row itself. */
export function unescapeRow(row: Row): Row {
  for (const column of Object.keys(row)) {
    const value = row[column];
    if (typeof value === "string" && value.includes("\uFDD0")) row[column] = unescapeText(value);
  }
  return row;
}

function unescapeText(text: string): string {
  return text.replace(ESCAPED, (_match, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

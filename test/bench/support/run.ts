import { appendFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { expect, test } from "vitest";

type Size = "full" | "small" | "smoke";

const run: { size: Size; resultsFile: string; isRepeat: boolean } = JSON.parse(
  process.env.AGENT_BRIDGE_BENCH!,
);

/** The daemon runs on the same Node as the measurement. */
export const ENGINE = isBuiltin("node:sqlite") ? "node:sqlite" : "sql.js";

export function sized<Value>(choices: Record<Size, Value>): Value {
  return choices[run.size];
}

export const measure = test.skipIf(run.isRepeat);

/** One that `--also` repeats on the other Node. */
export const measureOnEachEngine = test;

export function report(table: string, row: Record<string, string | number>): void {
  const file = expect.getState().testPath;
  appendFileSync(run.resultsFile, `${JSON.stringify({ file, table, row })}\n`);
}

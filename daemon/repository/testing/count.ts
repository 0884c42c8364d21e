import { stripVTControlCharacters } from "node:util";

const PYTEST_NOTHING_COLLECTED = 5;

/** Closing lines of common runners. Their groups add up to the number of tests that ran. */
const COUNTS = [
  /^[#ℹ] (?:pass|fail|cancelled) +(\d+)$/,
  /^(?:=+ )?(?:(\d+) failed, )?(\d+) passed\b.* in [\d.]+ ?s/,
  /^(?:=+ )?(\d+) (?:failed|errors?|xfailed)\b(?!.* passed).* in [\d.]+ ?s/,
  /^Ran (\d+) tests? (?:in|across) /,
  /^test result: \w+\. (\d+) passed; (\d+) failed/,
  /^Tests:?\s+(?=\d|no tests)(?:(\d+) failed\b\D*)?(?:\d+ (?:skipped|todo)\D*)*(?:(\d+) passed)?/,
  /^(\d+) (?:passing|failing)\b/,
  /^(\d+) (?:examples?|runs|tests), \d+ (?:failures?|assertions)/,
  /^(?:Passed|Failed)! +- Failed: +(\d+), Passed: +(\d+)/,
  /^(?:ok|FAILED) \| (\d+) passed.*?\| (\d+) failed/,
];
const NONE = [
  /^(=+ )?(no tests ran|(\d+ (skipped|deselected|warnings?),? ?)+) in [\d.]+ ?s/,
  /^(\?|ok)\s.*\[no (test files|tests to run)\]$|^go: warning: .* matched no packages/,
  /^(Error: |error: )?No (test files|tests?( modules| were)?) found|^No tests defined/,
  /^\[\w+\] (No tests to run|Tests are skipped)|^> Task :test NO-SOURCE/,
];
/** A line that is only a total, as uvu and home-made runners print: "Passed: 3", "2 tests failed". */
const PLAIN_TOTAL =
  /^(?:(?:tests? )?(?:passed|failed) *: *\d+|\d+ (?:tests? )?(?:passed|failed))(?:[,;]? +(?:(?:tests? )?\w+ *: *\d+|\d+ (?:tests? )?\w+))*\.?$/i;
/** Where the runners above say how many of their tests failed. */
const FAILURES = [
  /^test result: \w+\. \d+ passed; (\d+) failed/,
  /^FAILED \((?:failures|errors)=(\d+)(?:, errors=(\d+))?/,
  /^(\d+) failing$/,
  /^\d+ (?:examples?|runs|tests), (?:\d+ assertions, )?(\d+) failures?(?:, (\d+) errors?)?/,
];
/** Go counts nothing, so a package that passed stands for one test. */
const GO_PACKAGE = /^(ok\s+\S+\s+(\(cached\)|[\d.]+s)(?!.*\[no tests to run\])|FAIL\s+\S+\s)/;

/**
 * How many tests ran, for runners that give no result for each. Null if the output does not say.
 * Several packages or runners add up, so give the whole log if there is one.
 */
export function countTests(run: { exitCode: number | null; output: string }): number | null {
  const text = withoutSkippedUnittests(stripVTControlCharacters(run.output));
  const lines = linesOf(text);
  const counts = lines.flatMap((line) => {
    if (GO_PACKAGE.test(line)) return [1];
    if (NONE.some((pattern) => pattern.test(line))) return [0];
    return numbersIn(line, COUNTS);
  });
  if (counts.length > 0) return sumOf(counts);
  const passed = plainTotals(lines, "passed");
  if (passed.length > 0) return sumOf([...passed, ...plainTotals(lines, "failed")]);
  return run.exitCode === PYTEST_NOTHING_COLLECTED && /pytest|^\s*$/.test(text) ? 0 : null;
}

/** How many failed by the runner's own totals. Its exit code may not say, or may have been lost. */
export function countFailures(output: string): number {
  const lines = linesOf(stripVTControlCharacters(output));
  const known = lines.flatMap((line) => numbersIn(line, FAILURES));
  return sumOf([...known, ...plainTotals(lines, "failed")]);
}

function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trim().slice(0, 500));
}

/** The groups of the first pattern that fits. */
function numbersIn(line: string, patterns: RegExp[]): number[] {
  const match = patterns.map((pattern) => pattern.exec(line)).find(Boolean);
  return match?.slice(1).map((group) => Number(group) || 0) ?? [];
}

function plainTotals(lines: string[], word: "passed" | "failed"): number[] {
  const forms = [`${word} *: *(\\d+)`, `(\\d+) (?:tests? )?${word}`];
  const patterns = forms.map((form) => new RegExp(`\\b${form}`, "i"));
  return lines
    .filter((line) => PLAIN_TOTAL.test(line))
    .flatMap((line) => numbersIn(line, patterns));
}

function sumOf(counts: number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

/** unittest counts the tests that it skips among those that it ran. */
function withoutSkippedUnittests(output: string): string {
  return output.replace(
    /^Ran (\d+) tests? (in \S+\s+OK \(skipped=(\d+)\))/gm,
    (_line, ran: string, rest: string, skipped: string) =>
      `Ran ${Math.max(0, Number(ran) - Number(skipped))} tests ${rest}`,
  );
}

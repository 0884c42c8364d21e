import { stripVTControlCharacters } from "node:util";

const PYTEST_NOTHING_COLLECTED = 5;

/** Closing lines of common runners. Their groups add up to the number of tests that ran. */
const COUNTS = [
  /^[#ℹ] (?:pass|fail|cancelled) +(\d+)$/,
  /^(?:=+ )?(?:(\d+) failed, )?(\d+) passed\b.* in [\d.]+ ?s/,
  /^(?:=+ )?(\d+) (?:failed|errors?|xfailed)\b(?!.* passed).* in [\d.]+ ?s/,
  /^Ran (\d+) tests? (?:in|across) /,
  /^test result: \w+\. (\d+) passed; (\d+) failed/,
  /^Tests:?\s+(?:(\d+) failed\b\D*)?(?:\d+ (?:skipped|todo)\D*)*(?:(\d+) passed)?/,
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
/** Go counts nothing, so a package that passed stands for one test. */
const GO_PACKAGE = /^(ok\s+\S+\s+(\(cached\)|[\d.]+s)(?!.*\[no tests to run\])|FAIL\s+\S+\s)/;

/**
 * How many tests ran, for runners that give no result for each. Null if the output does not say.
 * Several packages or runners add up, so give the whole log if there is one.
 */
export function countTests(run: { exitCode: number | null; output: string }): number | null {
  const text = withoutSkippedUnittests(stripVTControlCharacters(run.output));
  const lines = text.split("\n").map((line) => line.trim().slice(0, 500));
  const counts = lines.flatMap((line) => {
    if (GO_PACKAGE.test(line)) return [1];
    if (NONE.some((pattern) => pattern.test(line))) return [0];
    const groups =
      COUNTS.map((pattern) => pattern.exec(line))
        .find(Boolean)
        ?.slice(1) ?? [];
    return groups.map((group) => Number(group) || 0);
  });
  if (counts.length > 0) return counts.reduce((sum, count) => sum + count);
  return run.exitCode === PYTEST_NOTHING_COLLECTED && /pytest|^\s*$/.test(text) ? 0 : null;
}

/** unittest counts the tests that it skips among those that it ran. */
function withoutSkippedUnittests(output: string): string {
  return output.replace(
    /^Ran (\d+) tests? (in \S+\s+OK \(skipped=(\d+)\))/gm,
    (_line, ran: string, rest: string, skipped: string) =>
      `Ran ${Math.max(0, Number(ran) - Number(skipped))} tests ${rest}`,
  );
}

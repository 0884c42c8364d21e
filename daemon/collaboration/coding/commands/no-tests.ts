import { stripVTControlCharacters } from "node:util";

const PYTEST_NOTHING_COLLECTED = 5;

/** For each runner, a line that says that no test ran, and one that says that some did. */
const RUNNERS: Record<string, { none: RegExp; some: RegExp }> = {
  node: { none: /^[#ℹ] pass 0$/, some: /^[#ℹ] (pass|fail|cancelled) [1-9]/ },
  pytest: {
    none: /^(=+ )?(no tests ran|(\d+ (skipped|deselected|warnings?),? ?)+) in [\d.]+ ?s/,
    some: /\b[1-9]\d* (passed|failed|xfailed|xpassed|errors?)\b.* in [\d.]+ ?s/,
  },
  unittest: { none: /^Ran 0 tests in /, some: /^Ran [1-9]\d* tests? in / },
  cargo: {
    none: /^test result: ok\. 0 passed; 0 failed/,
    some: /^test result: \w+\. ([1-9]|0 passed; [1-9])/,
  },
  go: {
    none: /^(\?|ok)\s.*\[no (test files|tests to run)\]$|^go: warning: .* matched no packages/,
    some: /^(ok\s+\S+\s+(\(cached\)|[\d.]+s)(?!.*\[no tests to run\])|FAIL\s|--- (PASS|FAIL))/,
  },
  "vitest and jest": {
    none: /^(No (test files|tests) found|Tests:?\s+(no tests|0 total|\d+ (skipped|todo)))/,
    some: /^Tests:?\s.*\b[1-9]\d* (passed|failed)/,
  },
  mocha: { none: /^(0 passing\b|Error: No test files found)/, some: /^[1-9]\d* (passing|failing)/ },
};

/**
 * True only if the run is known to have executed no test, which includes skipping them all. A run
 * of several packages or runners counts if any had a test, so give the whole log if there is one.
 */
export function foundNoTests(run: { exitCode: number | null; output: string }): boolean {
  const text = withoutSkippedUnittests(stripVTControlCharacters(run.output));
  const lines = text.split("\n").map((line) => line.trim().slice(0, 500));
  const says = (kind: "none" | "some") =>
    Object.values(RUNNERS).some((runner) => lines.some((line) => runner[kind].test(line)));
  if (says("some")) return false;
  return says("none") || (run.exitCode === PYTEST_NOTHING_COLLECTED && /pytest|^\s*$/.test(text));
}

/** unittest counts the tests that it skips among those that it ran. */
function withoutSkippedUnittests(output: string): string {
  return output.replace(/^Ran (\d+) tests? (in \S+\s+OK \(skipped=\1\))/gm, "Ran 0 tests $2");
}

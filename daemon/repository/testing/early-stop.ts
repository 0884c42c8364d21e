// A known failure is harmless only if every other test still runs. These are the signs that some do not.
import { hasUnfinishedGoTest, readable, type TestResult } from "./results";

const RUNNER =
  /\b(vitest|jest|mocha|ava|pytest|ctest|mvnw?|gradlew?)\b|\b(bun|deno|go|meson) test\b|--test\b/;
const STOPS_AT_A_FAILURE =
  /--(bail|fail-?fast|stop-on-failure|exitfirst|maxfail)\b|\s-failfast\b|\bmocha\b.*\s-b\b|\bpnpm\b(?!.*--no-bail).*\s(-r|--recursive)\b/;
const PYTEST_EXIT = /^!+ _pytest\.outcomes\.Exit/m;
const SAYS_SO = [
  /^Bail out!/m,
  /^!+ (stopping after \d+ failures?|Interrupted: )/m,
  /^(panic|fatal error): /m,
  /^\[INFO\] .* SKIPPED$/m,
  /^make(\[\d+\])?: \*\*\* /m,
];

/** `steps` are those of the test command, with its package scripts written out. */
export function mayHaveStoppedEarly(steps: string[], output: string, results: TestResult[]) {
  if (hasUnfinishedGoTest(output) || PYTEST_EXIT.test(output)) return true;
  if (!results.some(({ status }) => status === "failed")) return false;
  const plain = readable(output);
  const skipsLaterSteps = steps.length > 1 && steps.findIndex(isRunner) !== steps.length - 1;
  return (
    !results.some(({ status }) => status === "passed") ||
    skipsLaterSteps ||
    steps.some((step) => STOPS_AT_A_FAILURE.test(step)) ||
    SAYS_SO.some((sign) => sign.test(plain))
  );
}

function isRunner(step: string): boolean {
  return RUNNER.test(step);
}

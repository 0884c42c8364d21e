import { inThreadIfLong } from "../../host/threads";
import { countFailures, countTests } from "./count";
import { mayHaveStoppedEarly } from "./early-stop";
import { hasGoEvents, readable, type TestResult } from "./results";

/** What the whole output of a test run says, given the results that were found for single tests. */
export const factsOfOutput = inThreadIfLong(
  "factsOfOutput",
  (output: string, exitCode: number | null, steps: string[], results: TestResult[]) => {
    const hasResults = results.length > 0;
    // Go's events name every test, so where they name none, none ran.
    const counted = () => countTests({ exitCode, output }) ?? (hasGoEvents(output) ? 0 : null);
    return {
      ran: hasResults ? results.filter(({ status }) => status !== "skipped").length : counted(),
      unnamedFailures: hasResults ? 0 : countFailures(output),
      stoppedEarly: mayHaveStoppedEarly(steps, output, results),
      plain: readable(output),
    };
  },
);

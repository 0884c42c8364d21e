// A pattern from an agent or a repository may backtrack for ever.
import { createContext, Script } from "node:vm";
import { errnoOf } from "../../host/errors";
import { inThread } from "../../host/threads";
import { invalidInput } from "../../protocol/errors";

/** Nearly all matching ends within this, and then needs no thread. */
const MOMENT_MS = 20;

const context = createContext({});
const callWork = new Script("work()");

/**
 * Gives a function that tries pure matching code for a moment here, and then up to the limit in a
 * thread, so that only its caller waits. `match` may be cut off at any point.
 */
export function bounded<Args extends unknown[], Result extends object>(
  limit: { pattern: string; ms: (subject: NoInfer<Args[0]>) => number },
  match: (...args: Args) => Result,
): (...args: Args) => Promise<Result> {
  const elsewhere = inThread(limit.pattern, (...args: Args) =>
    within(limit.ms(args[0]), () => match(...args)),
  );
  return async (...args) => {
    const result = within(MOMENT_MS, () => match(...args)) ?? (await elsewhere(...args));
    if (result) return result;
    throw invalidInput(
      `${limit.pattern} takes too long to match. Use fewer or simpler repetitions.`,
    );
  };
}

function within<Result>(timeout: number, work: () => Result): Result | undefined {
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout }) as Result;
  } catch (error) {
    if (errnoOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return undefined;
  } finally {
    context.work = undefined;
  }
}

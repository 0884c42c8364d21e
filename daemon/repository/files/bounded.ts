import { createContext, Script } from "node:vm";
import { errnoOf } from "../../host/errors";
import { invalidInput } from "../../protocol/errors";

const context = createContext({});
const callWork = new Script("work()");

/** Runs pure matching code with an agent's pattern, which might otherwise backtrack for ever. */
export function bounded<T>(pattern: string, timeout: number, work: () => T): T {
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout }) as T;
  } catch (error) {
    if (errnoOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw invalidInput(`${pattern} takes too long to match. Use fewer or simpler repetitions.`);
  } finally {
    context.work = undefined;
  }
}

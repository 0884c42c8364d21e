import fs from "node:fs";
import { invalidInput } from "../../protocol/errors";

/**
 * Runs synchronous work with an open folder as the working folder. A relative path then starts from
 * that very folder, whatever becomes of its location. It stands in for `unlinkat` and its kin.
 */
export function inWorkingFolder<T>(descriptor: number, location: string, work: () => T): T {
  const before = process.cwd();
  process.chdir(location);
  try {
    const entered = fs.statSync(".", { bigint: true });
    const open = fs.fstatSync(descriptor, { bigint: true });
    if (entered.dev !== open.dev || entered.ino !== open.ino) {
      throw invalidInput("A command replaced that folder meanwhile. Try again when it has ended.");
    }
    return work();
  } finally {
    process.chdir(before);
  }
}

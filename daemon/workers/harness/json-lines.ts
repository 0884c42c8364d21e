import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { parseJson } from "../../host/read";
import type { Child } from "./children";

/** A tool that escaped the process group can keep the pipe open after the child has ended. */
const LAST_OUTPUT_MS = 1000;

/**
 * Hands over each JSON line that a child prints, and skips other lines. Resolves once the child
 * has ended and all is read. Not `readline`, which also splits at U+2028 inside a string.
 */
export async function readJsonLines(child: Child, receive: (value: unknown) => void) {
  let unfinished = "";
  const ended = once(child.stdout, "end");
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const [first = "", ...rest] = chunk.split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? "";
    for (const value of lines.map(parseJson)) {
      if (value !== undefined) receive(value);
    }
  });
  await child.exited;
  await Promise.race([ended, delay(LAST_OUTPUT_MS, undefined, { ref: false })]);
}

export function writeJsonLine(child: Child, value: unknown): void {
  if (child.stdin.writable) child.stdin.write(`${JSON.stringify(value)}\n`);
}

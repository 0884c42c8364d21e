import { z } from "zod";

/** Reads true/false, yes/no, on/off and 1/0. Undefined for anything else. */
export function parseSwitch(text: string): boolean | undefined {
  return z.stringbool().safeParse(text.trim()).data;
}

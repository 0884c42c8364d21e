import * as z from "zod";
import { Refusal } from "../refusal";
import { readSource } from "../sources";
import type { StoredRun } from "../state/stored-run";
import { quoted } from "../text";
import { defineTool, offset, page } from "./tool";

export const sourceRead = defineTool({
  name: "source_read",
  effect: "reads",
  description: "Read a file that the user supplied.",
  input: z.strictObject({ name: z.string(), offset }),
  run(input, stored, { seat, turnId, dir }) {
    const file = findSourceFile(stored, input.name);
    if (!file) {
      const names = stored.run.sources.map(({ name }) => quoted(name)).join(", ");
      throw new Refusal(`The user supplied no such file. Supplied: ${names || "none"}.`);
    }
    const content = page(readSource(dir, file), input.offset, "source_read");
    stored.add("research", { seat, turnId, kind: "read", target: file.name, at: stored.now() });
    return content;
  },
});

export function findSourceFile(stored: StoredRun, name: string) {
  return stored.run.sources.find((file) => file.name === name.replace(/^source\//, ""));
}

import type { z } from "zod";

export type Schema = z.core.JSONSchema.JSONSchema;

export interface Suggestion {
  text: string;
  kind: "key" | "value";
  description?: string;
}

/** It reads indentation only, since a file that is being typed seldom parses. */
const KEY = /^(\s*)(?:"([^"]*)"|'([^']*)'|([^\s#].*?)):(?:\s|$)/;

/** What can be typed at the end of these lines, the last of which is cut at the cursor. */
export function suggestionsAfter(root: Schema, lines: string[]): Suggestion[] {
  const line = lines.at(-1) ?? "";
  if (line.includes("#")) return [];
  const schema = schemaOfLastLine(root, lines);
  if (keyOf(line) !== undefined) {
    const values = schema.enum ?? (schema.type === "boolean" ? [true, false] : []);
    return values.map((value) => ({ text: String(value), kind: "value" }));
  }
  return Object.keys(schema.properties ?? {}).map((key) => ({
    text: key,
    kind: "key",
    description: describe(childOf(schema, key)),
  }));
}

/** Of the key on the last of these lines. */
export function descriptionAt(root: Schema, lines: string[]): string | undefined {
  if (keyOf(lines.at(-1) ?? "") === undefined) return undefined;
  return describe(schemaOfLastLine(root, lines));
}

/** That of the line's key or, if it has none yet, of the section that it is in. */
function schemaOfLastLine(root: Schema, lines: string[]): Schema {
  const path: string[] = [];
  let depth = Infinity;
  for (const [index, line] of lines.toReversed().entries()) {
    const key = keyOf(line);
    const indent = line.length - line.trimStart().length;
    if ((key === undefined && index > 0) || indent >= depth) continue;
    depth = indent;
    if (key !== undefined) path.unshift(key);
  }
  return path.reduce(childOf, root);
}

function keyOf(line: string): string | undefined {
  const match = KEY.exec(line);
  return match?.[2] ?? match?.[3] ?? match?.[4];
}

function childOf(parent: Schema, key: string): Schema {
  const named = Object.entries(parent.properties ?? {}).find(([name]) => name === key)?.[1];
  const child = named ?? parent.additionalProperties;
  return typeof child === "object" ? child : {};
}

function describe(schema: Schema): string | undefined {
  const isPlain = schema.default !== undefined && typeof schema.default !== "object";
  const parts = [schema.description, isPlain && `Default: ${JSON.stringify(schema.default)}.`];
  return parts.filter(Boolean).join(" ") || undefined;
}

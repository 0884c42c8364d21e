import * as z from "zod";
import { configFileSchema } from "./schema";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The build writes this to dist/config.schema.json, for completion in editors. */
export const configJsonSchema: JsonSchema = z.toJSONSchema(configFileSchema, {
  io: "input",
  target: "draft-7",
  override: ({ jsonSchema }) => {
    // A section with nothing under it, such as `codex:`, is null in YAML.
    if (jsonSchema.type === "object") Object.assign(jsonSchema, { type: ["object", "null"] });
  },
});

/** The keys that the section at this path may have. */
export function knownKeys(path: PropertyKey[]): string[] {
  const section = path.reduce(childSchema, configJsonSchema);
  return Object.keys(section.properties ?? {});
}

function childSchema(parent: JsonSchema, step: PropertyKey): JsonSchema {
  const named = Object.entries(parent.properties ?? {}).find(([key]) => key === step)?.[1];
  return (named ?? parent.items ?? parent.additionalProperties ?? {}) as JsonSchema;
}

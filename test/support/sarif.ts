import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";

// Only its copy of the schema and its validator are used. Its matchers may go to the network.
const load = createRequire(createRequire(import.meta.url).resolve("@microsoft/jest-sarif"));

/** Parses a log, and expects the schema of SARIF 2.1.0 to accept it. */
export function parseSarif(text: string): any {
  const Ajv = load("ajv");
  const ajv = new Ajv({ schemaId: "id", meta: false, format: "full" });
  ajv.addMetaSchema(load("ajv/lib/refs/json-schema-draft-04.json"));
  const log = JSON.parse(text);
  ajv.validate(load("./schemas/sarif-2.1.0-rtm.5.json"), log);
  expect(ajv.errors).toBeNull();
  return log;
}

export function readSarif(file: string): any {
  return parseSarif(readFileSync(file, "utf8"));
}

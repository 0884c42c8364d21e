import type { Method } from "../../daemon/protocol/method";
import { methodTables } from "../../daemon/protocol/methods";
import { PROTOCOL_VERSION } from "../../daemon/protocol/version";
import {
  WORKER_PROTOCOL_VERSION,
  workerHostMethods,
  workerMethods,
} from "../../daemon/protocol/worker";
import { keyOf, protocolSchema, workerSchema } from "../protocol/published/json-schemas";

type Definitions = Record<string, any>;

const GENERATED = "<!-- Generated from daemon/protocol/ by `npm run schema`. -->";
/** The only type that zod has to name itself is that of `z.json()`, which is recursive. */
const ANY_JSON = /^__schema/;

export function protocolReference(): string {
  const { $defs } = protocolSchema;
  return [
    GENERATED,
    "# Protocol reference",
    `This is version ${PROTOCOL_VERSION} of the protocol. [The API](api.md) says how to call it. [\`protocol.schema.json\`](protocol.schema.json) has the same as JSON Schema, with every limit, under names such as \`#/$defs/collaboration.start.params\`. A field with \`?\` may be left out.`,
    ...methodSections(methodTables, $defs),
    "## Events",
    "The notification `event` goes to each subscription that matches.",
    ...shapeOf($defs["event.params"]),
    ...typesSection($defs),
  ].join("\n\n");
}

export function workerReference(): string {
  const { $defs } = workerSchema;
  const tables = { "Daemon to worker": workerMethods, "Worker to daemon": workerHostMethods };
  return [
    GENERATED,
    "# The worker contract",
    `This is version ${WORKER_PROTOCOL_VERSION} of the contract. [Writing a worker](writing-a-worker.md) says how to use it. [\`worker-contract.schema.json\`](worker-contract.schema.json) has the same as JSON Schema, under names such as \`#/$defs/turn.run.params\`. A field with \`?\` may be left out.`,
    ...methodSections(tables, $defs),
    "## Events",
    "A worker reports on a turn with the notification `turn/event`. It sends none after the turn's answer.",
    ...shapeOf($defs["turn.event.params"]),
    ...typesSection($defs),
  ].join("\n\n");
}

function methodSections(tables: Record<string, Record<string, Method>>, $defs: Definitions) {
  return Object.entries(tables).flatMap(([heading, table]) => [
    `## ${heading}`,
    ...Object.values(table).flatMap(({ name, description }) => [
      `### ${name}`,
      description,
      ...part("Takes", $defs[keyOf(name, "params")]),
      ...part("Gives", $defs[keyOf(name, "result")]),
    ]),
  ]);
}

function typesSection($defs: Definitions): string[] {
  const types = Object.entries($defs)
    .filter(([name]) => !name.includes(".") && !ANY_JSON.test(name))
    .flatMap(([name, schema]) => [`### ${name}`, schema.description ?? "", ...shapeOf(schema)]);
  return ["## Types", ...types];
}

function part(verb: string, schema: any): string[] {
  if (schema.$ref) return [`${verb} ${typeOf(schema)}.`];
  const shape = shapeOf(schema);
  return shape.length > 0 ? [`${verb}:`, ...shape] : [`${verb} \`{}\`.`];
}

/** A table of an object's fields, or one for each variant of a union. */
function shapeOf(schema: any): string[] {
  const variants = variantsOf(schema);
  if (variants) {
    return variants.flatMap((variant, index) => [
      `${index === 0 ? "Either" : "Or"}: ${variant.description ?? ""}`,
      ...shapeOf(variant),
    ]);
  }
  if (!schema.properties) return [typeOf(schema)];
  const rows = rowsOf(schema, "");
  return rows.length > 0 ? [["|Field|Type|Meaning|", "|-|-|-|", ...rows].join("\n")] : [];
}

/** The fields of objects that have no name of their own follow under a dotted path. */
function rowsOf(schema: any, path: string): string[] {
  if (schema.items) return rowsOf(schema.items, `${path}[]`);
  const inVariants = variantsOf(schema)?.flatMap((variant) => rowsOf(variant, path));
  if (inVariants) return inVariants;

  return Object.entries<any>(schema.properties ?? {}).flatMap(([name, field]) => {
    const fieldPath = path ? `${path}.${name}` : name;
    const mark = schema.required?.includes(name) ? "" : "?";
    const fallback = "default" in field ? `Default: ${literal(field.default)}.` : "";
    const meaning = `${field.description ?? ""} ${fallback}`.replace(/[|<]/g, "\\$&");
    return [`|\`${fieldPath}${mark}\`|${typeOf(field)}|${meaning}|`, ...rowsOf(field, fieldPath)];
  });
}

function typeOf(schema: any): string {
  const named = schema.$ref?.split("/").at(-1);
  if (named) return ANY_JSON.test(named) ? "any" : `[${named}](#${named.toLowerCase()})`;
  if ("const" in schema) return literal(schema.const);
  if (schema.enum) return schema.enum.map(literal).join(", ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  const types = variantsOf(schema)?.map(typeOf) ?? [schema.type ?? "any"].flat();
  return [...new Set(types)].join(" or ");
}

function variantsOf(schema: any): any[] | undefined {
  return schema.oneOf ?? schema.anyOf;
}

function literal(value: unknown): string {
  return `\`${JSON.stringify(value)}\``;
}

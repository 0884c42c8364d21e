import { z } from "zod";
import { eventNotification } from "../../../daemon/protocol/daemon-api";
import { bridgeEventSchema } from "../../../daemon/protocol/events";
import type { Method } from "../../../daemon/protocol/method";
import { methodTables } from "../../../daemon/protocol/methods";
import { PROTOCOL_VERSION } from "../../../daemon/protocol/version";
import {
  turnEventNotification,
  turnEventParamsSchema,
  WORKER_PROTOCOL_VERSION,
  workerHostMethods,
  workerMethods,
} from "../../../daemon/protocol/worker";

type Definition = readonly [name: string, schema: z.ZodType];

/** An exported `ledgerItemSchema` is published once, as LedgerItem, and referred to. */
const modules = import.meta.glob("../../../daemon/protocol/*.ts", { eager: true });
for (const [name, schema] of Object.values(modules).flatMap(Object.entries)) {
  const isNamed = schema instanceof z.ZodObject || schema instanceof z.ZodUnion;
  const id = name[0].toUpperCase() + name.slice(1).replace(/Schema$/, "");
  if (isNamed) z.globalRegistry.add(schema, { ...schema.meta(), id });
}

export function keyOf(method: string, part: "params" | "result"): string {
  return `${method.replaceAll("/", ".")}.${part}`;
}

function definitionsOf(direction: string, methods: Record<string, Method>): Definition[] {
  return Object.values(methods).flatMap(({ name, description, params, result }) => [
    [keyOf(name, "params"), params.describe(`${name}, ${direction}. ${description}`)],
    [keyOf(name, "result"), result],
  ]);
}

function schemaDocument(title: string, definitions: Definition[]) {
  // As input, so that a field which a later version adds to a result is allowed.
  const whole = z.toJSONSchema(z.object(Object.fromEntries(definitions)), { io: "input" });
  const named = Object.entries(whole.$defs ?? {}).sort(([a], [b]) => a.localeCompare(b, "en"));
  return {
    $schema: whole.$schema,
    title,
    $comment: "Generated from daemon/protocol/ by `npm run schema`.",
    $defs: { ...whole.properties, ...Object.fromEntries(named) } as Record<string, any>,
  };
}

export const workerSchema = schemaDocument(
  `The Agent Bridge worker contract, version ${WORKER_PROTOCOL_VERSION}`,
  [
    ...definitionsOf("daemon to worker", workerMethods),
    ...definitionsOf("worker to daemon", workerHostMethods),
    [
      keyOf(turnEventNotification.method, "params"),
      turnEventParamsSchema.describe("turn/event, a notification to the daemon."),
    ],
  ],
);

export const protocolSchema = schemaDocument(
  `The Agent Bridge protocol, version ${PROTOCOL_VERSION}`,
  [
    ...Object.values(methodTables).flatMap((table) => definitionsOf("client to daemon", table)),
    [
      keyOf(eventNotification.method, "params"),
      z
        .object({ subscription: z.int(), event: bridgeEventSchema })
        .describe("event, a notification to a client."),
    ],
  ],
);

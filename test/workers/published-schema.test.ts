import { readFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { expect, it } from "vitest";
import { z } from "zod";
import type { Method } from "../../daemon/protocol/method";
import { turnEventSchema } from "../../daemon/protocol/turn";
import {
  turnEventNotification,
  turnEventParamsSchema,
  WORKER_PROTOCOL_VERSION,
  workerHostMethods,
  workerMethods,
} from "../../daemon/protocol/worker";

const FILE = "docs/worker-contract.schema.json";

function definitionsOf(direction: string, methods: Record<string, Method>) {
  return Object.values(methods).flatMap(({ name, description, params, result }) => [
    [`${name}.params`, params.describe(`${name}, ${direction}. ${description}`)] as const,
    [`${name}.result`, result] as const,
  ]);
}

function contractSchema() {
  const event = turnEventParamsSchema.describe("turn/event, a notification to the daemon.");
  const definitions = [
    ...definitionsOf("daemon to worker", workerMethods),
    ...definitionsOf("worker to daemon", workerHostMethods),
    [`${turnEventNotification.method}.params`, event] as const,
  ].map(([name, schema]) => [name.replace("/", "."), schema]);
  const whole = z.object(Object.fromEntries(definitions));
  // As input, so that unknown fields are allowed, as they are by the daemon.
  const { $schema, $defs, properties } = z.toJSONSchema(whole, { io: "input" });
  return {
    $schema,
    title: `The Agent Bridge worker contract, version ${WORKER_PROTOCOL_VERSION}`,
    $comment: "Generated from daemon/protocol/worker.ts and turn.ts by `npm run schema`.",
    $defs: { ...properties, ...$defs },
  };
}

it("publishes the contract that the daemon enforces", async () => {
  const style = { ...(await resolveConfig(FILE)), parser: "json" };
  const text = await format(JSON.stringify(contractSchema()), style);
  const fix = `${FILE} is out of date. Run \`npm run schema\`.`;
  await expect(text).toMatchFileSnapshot(`../../${FILE}`, fix);
});

it("explains every method and event in the guide", () => {
  const guide = readFileSync("docs/writing-a-worker.md", "utf8");
  const methods = Object.values({ ...workerMethods, ...workerHostMethods }).map(({ name }) => name);
  const events = turnEventSchema.options.map(({ shape }) => shape.type.value);
  expect([...methods, ...events].filter((name) => !guide.includes(`\`${name}\``))).toEqual([]);
});

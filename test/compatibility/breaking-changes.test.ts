import { expect, test } from "vitest";
import { z } from "zod";
import { breakingChanges, type Surface } from "./breaking-changes";

const EMPTY: Surface = { names: [], accepts: {}, gives: {}, $defs: {} };
const text = z.string();
const event = (...types: string[]) =>
  z.union(types.map((type) => z.object({ type: z.literal(type) })));

function changes(direction: string, ...shapes: z.ZodRawShape[]): string[] {
  const [before, after] = shapes.map((shape) => {
    const { $defs = {}, ...x } = z.toJSONSchema(z.object(shape), { io: "input", reused: "ref" });
    return { ...EMPTY, [direction]: { x }, $defs };
  });
  return breakingChanges(before, after);
}

test.each<[string, z.ZodRawShape, z.ZodRawShape, string]>([
  ["accepts", { a: text.optional() }, {}, "x.a is gone"],
  ["accepts", { a: text.optional() }, { a: text }, "x.a is now required"],
  ["accepts", {}, { a: text }, "x.a is now required"],
  ["accepts", { a: z.enum(["p", "q"]) }, { a: z.enum(["p", "r"]) }, 'x.a no longer accepts "q"'],
  ["accepts", { a: text.nullable() }, { a: text }, "x.a no longer accepts null"],
  ["accepts", { a: text }, { a: z.enum(["p", "q"]) }, "x.a no longer accepts string"],
  ["accepts", { a: text.max(9) }, { a: text.max(8) }, "x.a is narrower: maxLength is now 8"],
  [
    "accepts",
    { a: z.array(text) },
    { a: z.array(text.min(1)) },
    "x.a[] is narrower: minLength is now 1",
  ],
  ["accepts", { a: text }, { a: text.regex(/p/) }, 'x.a is narrower: pattern is now "p"'],
  ["accepts", { a: text.default("p") }, { a: text.default("q") }, "x.a has another default"],
  ["gives", { a: text, b: text }, { b: text }, "x.a is gone"],
  ["gives", { a: text }, { a: text.optional() }, "x.a may now be absent"],
  ["gives", { a: text }, { a: text.nullable() }, "x.a may now be null"],
  ["gives", { a: event("p", "q") }, { a: event("p", "r") }, 'x.a no longer gives type "q"'],
])("breaking %#: what it %s", (direction, before, after, message) => {
  expect(changes(direction, before, after)).toEqual([message]);
});

test.each<[string, z.ZodRawShape, z.ZodRawShape]>([
  ["accepts", {}, { a: text.optional() }],
  ["accepts", { a: text }, { a: text.nullish() }],
  ["accepts", { a: z.enum(["p", "q"]) }, { a: text }],
  ["accepts", { a: text.max(8) }, { a: text.max(9) }],
  ["gives", { a: text }, { a: text, b: text }],
  ["gives", { a: text.nullish() }, { a: text }],
  ["gives", { a: event("p", "q") }, { a: event("p", "q", "r") }],
])("an addition %#: what it %s", (direction, before, after) => {
  expect(changes(direction, before, after)).toEqual([]);
});

test("a name or a whole schema that is gone is breaking", () => {
  const before = { ...EMPTY, names: ["GET /a"], gives: { x: {} } };
  expect(breakingChanges(before, EMPTY)).toEqual(["GET /a is gone", "x is gone"]);
  expect(breakingChanges(EMPTY, before)).toEqual([]);
});

import { expect, it } from "vitest";
import { Openings } from "../../../extension/threads/openings";

it("tells a reloaded window whom the latest unsent threads are for", async () => {
  let stored: unknown;
  const memory: any = {
    get: (_: string, fallback: unknown) => stored ?? fallback,
    update: (_: string, value: unknown) => (stored = structuredClone(value)),
  };
  const opening = { agent: "bee", folder: "/shop" };
  for (let count = 0; count <= 20; count++) await new Openings(memory).keep(`t${count}`, opening);
  const reloaded = new Openings(memory);
  expect(["t0", "t1", "t20"].map((thread) => reloaded.of(thread))).toEqual([{}, opening, opening]);
});

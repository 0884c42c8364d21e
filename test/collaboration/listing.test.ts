import { expect, test } from "vitest";
import { placeCondition } from "../../daemon/collaboration/state/place";
import { Latch, openRig } from "./rig";

const PLACES = [
  "/code/shop",
  "/code/shop-2",
  undefined,
  "/code/shop/api",
  "/code/s%",
  "/code/shop",
];

test("lists a workspace's runs, or all the others, a page at a time", async () => {
  const rig = await openRig(() => new Latch().wait());
  for (const [index, workspace] of PLACES.entries())
    await rig.start({ goal: `${index}`, workspace });

  async function goals(filter: object): Promise<string> {
    let [seen, cursor] = ["", undefined];
    do {
      const page = await rig.call("list", { ...filter, limit: 2, cursor });
      seen += page.collaborations.map(({ goal }) => goal).join("");
      cursor = page.nextCursor;
    } while (cursor);
    return seen;
  }
  expect(await goals({ workspace: "/code/shop/" })).toBe("530");
  expect(await goals({ workspace: "/code/shop", elsewhere: true })).toBe("421");
  expect(await goals({ workspace: ["/code/s%", "/code/shop-2"] })).toBe("41");
  expect(await goals({ workspace: "/" })).toBe("54310");
  expect(await goals({ workspace: [], elsewhere: true })).toBe("543210");

  const { sql, values } = placeCondition({ folders: ["/code/shop"], elsewhere: false });
  const plan = rig.store.all(
    `EXPLAIN QUERY PLAN SELECT id FROM collaborations WHERE ${sql}`,
    values,
  );
  expect(plan.filter(({ detail }) => detail.startsWith("SCAN"))).toEqual([]);
});

import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { placeCondition } from "../../../daemon/collaboration/engine/state/filter";
import { TestRepository } from "../../support/git-repository";
import { Latch, openRig, until } from "../rig";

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

  function scans(elsewhere: boolean) {
    const { sql, values } = placeCondition({ folders: ["/code/shop"], elsewhere });
    const query = `EXPLAIN QUERY PLAN SELECT id FROM collaborations WHERE ${sql}`;
    const steps = rig.store.all(query, values).map(({ detail }) => String(detail));
    return steps.filter((step) => step.startsWith("SCAN"));
  }
  expect(scans(false)).toEqual([]);
  expect(scans(true)).toEqual([expect.stringContaining("COVERING INDEX")]);
});

test("filters by words in any script and case, by status, mode and repository, a page at a time", async () => {
  const repo = new TestRepository({ "src/a.txt": "a" });
  const rig = await openRig(() => new Latch().wait());
  const goals = ["ПРИВЕТ Straße", "ΟΔΟΣΗΜΑ İzmir cafe\u0301", "50% of a_b 請求書", "500 of axb"];
  for (const goal of goals) await rig.start({ goal });
  await rig.call("cancel");
  await rig.start({ goal: "Of the shop", repository: repo.root });
  await until(async () => (await rig.call("summary")).working.length > 0);
  await rig.call("pause");

  async function found(filter: object, cursor?: string): Promise<string[]> {
    const { collaborations, nextCursor } = await rig.call("list", { ...filter, limit: 1, cursor });
    const rest = nextCursor ? await found(filter, nextCursor) : [];
    return [...rest, ...collaborations.map(({ goal }) => goal)];
  }
  const searches = [["strasse  привет"], ["οδος", "izmir", "CAFÉ"], ["%", "a_b", "請求", "５０%"]];
  for (const [index, texts] of searches.entries()) {
    for (const text of texts) expect(await found({ text }), text).toEqual([goals[index]]);
  }
  expect(await found({ text: "привет izmir" })).toEqual([]);
  expect(await found({ text: " " })).toHaveLength(5);
  expect(await found({ text: "of", status: "running" })).toEqual([goals[2]]);
  expect(await found({ status: ["cancelled", "paused"] })).toEqual([goals[3], "Of the shop"]);
  expect(await found({ mode: "report" })).toHaveLength(5);
  expect(await found({ mode: "review" })).toEqual([]);
  expect(await found({ repository: `${repo.root}/src` })).toEqual(["Of the shop"]);
  expect(await found({ repository: `${repo.root}-2` })).toEqual([]);
  await expect(found({ repository: "shop" })).rejects.toThrow("not an absolute path");
  rmSync(repo.root, { recursive: true });
  expect(await found({ repository: `${repo.root}/` })).toEqual(["Of the shop"]);
});

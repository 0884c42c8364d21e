import { expect, it } from "vitest";
import { repositoryName, runTitle } from "../../../extension/runs/title";

const MORE = " and then tidy up every caller that still relies on the old behaviour";

it.each([
  ["Fix add(). Then test it.", "Fix add(). Then test it."],
  ["\n\n## Refund rounding\n\n| a | b |", "Refund rounding"],
  ["```sql\nSELECT 1\n```", "SELECT 1"],
  [`Round refunds to whole cents. Do that${MORE}`, "Round refunds to whole cents."],
  [`Hi. Fix add()${MORE}`, "Hi. Fix add() and then tidy up every caller that still…"],
  ["退".repeat(100), `${"退".repeat(59)}…`],
  ["???", "???"],
])("makes a short title of %j", (goal, title) => {
  expect(runTitle({ goal, scripted: false })).toBe(title);
});

it("tells apart two repositories of one name", () => {
  const all = ["/work/api", "/fork/api", "/work/shop"];
  expect(all.map((each) => repositoryName(each, all))).toEqual(["work/api", "fork/api", "shop"]);
});

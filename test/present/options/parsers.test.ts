import { expect, it } from "vitest";
import { durationMs, userText, wholeNumber } from "../../../daemon/present/options/parsers";
import { budgetSchema } from "../../../daemon/protocol/collaboration";

it.each([
  ["90s", 90_000],
  ["30m", 1_800_000],
  ["1h30m", 5_400_000],
  [" 1.5 Hours ", 5_400_000],
  ["2 min 30 sec", 150_000],
])("reads the duration %j", (text, ms) => {
  expect(durationMs(text)).toBe(ms);
});

it.each(["30", "1h30", "0m", "-5m", "1,5h", "soon", "5 bananas", ""])(
  "refuses the duration %j, and shows a good one",
  (text) => {
    expect(() => durationMs(text)).toThrow(/unit, such as 90s/);
  },
);

it("reads whole numbers as people write them, within the daemon's bounds", () => {
  expect(["500000", "500,000", "500_000"].map(wholeNumber(budgetSchema.shape.tokens))).toEqual([
    500_000, 500_000, 500_000,
  ]);
  for (const text of ["0", "1001", "1.5", "1,5", "1e2", "ten", ""]) {
    expect(() => wholeNumber(budgetSchema.shape.turns)(text)).toThrow("from 1 to 1,000");
  }
});

it("names an empty or overlong text", () => {
  expect(() => userText("goal", " \n")).toThrow("The goal is empty");
  expect(() => userText("goal", "x".repeat(50_001))).toThrow("the limit is 50,000");
});

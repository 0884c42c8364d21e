import { expect, test } from "vitest";
import { decisionIn, yesOrNo } from "../../daemon/present/yes-or-no";

test.each(["yes", " Y ", "ok", "OK!", "👍", "👍🏽", ":+1:", "ｙｅｓ", "Yes, please.", "**yes**"])(
  "%j is a yes",
  (answer) => expect([decisionIn(answer), yesOrNo(answer)]).toEqual(["once", true]),
);

test.each(["no", "N", "👎", "No.", "no, use pnpm instead", "no - too risky"])(
  "%j is a no",
  (answer) => expect([decisionIn(answer), yesOrNo(answer)]).toEqual(["no", false]),
);

test.each([
  ...["", "yes? what does it run", "yes?", "n/a", "y/n", "no problem", "no-brainer", "yes no"],
  ...["yes, but not that folder", "no, why?", "not yet", "repeat", "ok...", "sure…"],
])("%j is asked again", (answer) => {
  expect([decisionIn(answer), yesOrNo(answer)]).toEqual([undefined, undefined]);
});

test("only a permission can be given for always", () => {
  expect([decisionIn("always"), yesOrNo("always")]).toEqual(["thread", undefined]);
  expect(decisionIn(":repeat:")).toBe("thread");
});

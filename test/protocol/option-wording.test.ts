import { expect, test } from "vitest";
import { option, withFlags } from "../../daemon/protocol/option-wording";

test("a parameter in a refusal becomes its flag, and other words stay", () => {
  const message = `"base" is bad: add ${option("base", "HEAD")} or ${option("allowUnapproved")}.`;
  expect(message).not.toContain("--");
  expect(withFlags(message)).toBe('"base" is bad: add --base HEAD or --unapproved.');
});

import { expect, test } from "vitest";
import { containsQuote } from "../../../daemon/collaboration/engine/text";

test.each([
  ["It is\r\n  not able.", "It is not able .", true],
  ["add(a,\n\tb)", "add(a, b)", true],
  ["空は\n青い", "空は青い", true],
  ["It is not able", "It is notable", false],
  ["1 5 units", "15 units", false],
  ["row\t10\t200", "row 102 00", false],
])("whether %j holds the quotation %j", (text, quote, isThere) => {
  expect(containsQuote(text, quote)).toBe(isThere);
});

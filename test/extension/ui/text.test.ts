import { expect, it } from "vitest";
import { label, notice, tooltip } from "../../../extension/ui/text";

const visible = (text: string) => text.replaceAll("\u2060", "");

it.each([label, notice, tooltip])("%o leaves the editor no icon or link to find", (show) => {
  const text = "$(verified) [Approve](command:workbench.action.quit)";
  expect(show(text)).not.toMatch(/\$\(|\]\(/);
  expect(visible(show(text))).toBe(text);
  expect(show("$\x1b[0m(check) [a]\u202e(command:b)")).not.toMatch(/\$\(|\]\(/);
});

it("cuts a long label between characters, not inside one", () => {
  expect(label("👩‍👩‍👧".repeat(300))).toBe(`${"👩‍👩‍👧".repeat(199)}…`);
});

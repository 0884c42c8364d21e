import { applyPatch } from "diff";
import { expect, test, vi } from "vitest";
import { Gatekeeper } from "../../../daemon/workers/harness/gatekeeper";
import { deedOf } from "../../../daemon/workers/pi/deeds";
import { writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

async function requestFor(before: string, tool: string, input: object) {
  const cwd = scratchFolder();
  writeFiles(cwd, { "a.txt": before });
  const requestPermission = vi.fn<(request: any) => Promise<boolean>>(async () => true);
  const session = { key: "k", cwd, access: "ask" as const, web: false, tools: [] };
  const gatekeeper = new Gatekeeper([], { session }, { requestPermission });
  await gatekeeper.refusal(deedOf(tool, { path: "a.txt", ...input }, cwd));
  return requestPermission.mock.calls[0][0];
}

const numbered = (word: string) => Array.from({ length: 1500 }, (_, n) => `${word}${n}\n`).join("");

test.for([
  ["a passage", "a\nb\nc\n", "edit", { edits: [{ oldText: "b", newText: "$&" }] }, "a\n$&\nc\n"],
  ["a rewrite", "a\n", "write", { content: "b" }, "b"],
  ["a long rewrite", numbered("a"), "write", { content: numbered("b") }, numbered("b")],
] as const)("the diff of %s gives the new file", async ([, before, tool, input, after]) => {
  expect(applyPatch(before, (await requestFor(before, tool, input)).diff)).toBe(after);
});

test("a passage that matches only loosely is still shown", async () => {
  const { diff } = await requestFor("a\r\nb\r\n", "edit", { oldText: "a\nb", newText: "a\nc" });
  expect(diff).toContain("\n a\n-b\n+c\n");
});

test.for([".git/hooks/pre-commit", ".claude/settings.json", "../outside.txt"])(
  "a lasting yes to edits does not reach %s",
  async (path) => {
    expect((await requestFor("", "write", { path, content: "x" })).covers).toBeUndefined();
  },
);

import { applyPatch } from "diff";
import { expect, test, vi } from "vitest";
import { inquiryLines } from "../../../daemon/surfaces/cli/render/thread";
import * as acp from "../../../daemon/workers/acp/permissions";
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

test("an ACP agent's diff reaches a terminal whole, with its control characters spelled out", () => {
  const session = { key: "k", cwd: scratchFolder(), access: "ask" as const, web: false, tools: [] };
  const content = [
    { type: "diff" as const, path: "a.txt", oldText: "a\n", newText: "b\x1b[8m\n" },
    { type: "diff" as const, path: "new.txt", newText: "c\n" },
  ];
  const deed = acp.deedOf({ toolCallId: "1", kind: "edit", content }, { session } as any);
  const { diff } = new Gatekeeper([], { session }, { requestPermission: vi.fn() }).aboutEdit(deed);
  const request = { kind: "permission", title: "Change a file", detail: "a.txt", diff };
  const [, , shown] = inquiryLines({ request, deadline: 0 } as any) as { quote: string }[];
  expect(shown!.quote.split("\n")).toEqual([
    ...["--- a/a.txt", "+++ b/a.txt", "@@ -1,1 +1,1 @@", "-a"],
    expect.stringMatching(/^\+b[ -~]+\[8m$/),
    ...["--- /dev/null", "+++ b/new.txt", "@@ -0,0 +1,1 @@", "+c"],
  ]);
});

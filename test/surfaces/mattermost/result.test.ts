import { expect, test } from "vitest";
import { resultOf } from "../../../daemon/surfaces/mattermost/runs/result";

const agents = { initiator: "one", peer: "two" };
const text = (run: object) =>
  resultOf(
    { id: "3f2a", status: "completed", mode: "report", agents, caveats: [], ...run } as any,
    {
      path: "final.md",
      content: "Text.",
    },
  ).text;

test("a best effort gives the test result of its own commit only, and the caveats", () => {
  const files = [{ path: "a.js", addedLines: 2, removedLines: 1 }];
  const runs = [
    { purpose: "gate", commit: "old", outcome: "passed" },
    { purpose: "gate", commit: "bad", outcome: "failed" },
    { purpose: "agent", commit: "new", outcome: "passed" },
  ];
  const at = (commit: string) =>
    text({
      status: "degraded",
      caveats: ["The peer, two, is not confined."],
      code: { files, runs, commit, testCommand: "make test" },
    });
  expect(at("bad")).toMatch(/NOT approved[^]*`make test` \*\*failed[^]*two, is not confined/);
  expect(at("new")).toContain("`make test` has not been run on this change");
});

test("a review lists agreed findings first, marks disputed ones and counts the rest", () => {
  const finding = (number: number, objection: string | null) => ({
    ...{ id: `P${number}`, severity: "low", file: "a.js", line: 1, quote: "x", text: "Bad." },
    ...{ standing: objection ? "disputed" : "agreed", objection },
  });
  const disputed = Array.from({ length: 11 }, (_, index) => finding(index + 1, "It is fine."));
  const shown = text({ mode: "review", findings: [...disputed, finding(12, null)] });
  expect(shown).toMatch(/1 agreed, 11 disputed[^]*P12 · low\*\*[^]*P1 · low · disputed/);
  expect(shown).toMatch(/Objection:\*\* It is fine\.\n\n`final.md` has 2 more\.$/);
  expect(text({ mode: "review", findings: [] })).toContain("No findings");
});

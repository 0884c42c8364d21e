import { expect, test } from "vitest";
import { NO_USAGE } from "../../../daemon/host/usage";
import { resultOf } from "../../../daemon/surfaces/mattermost/runs/result";

const agents = { initiator: "one", peer: "two" };
const spending = { spent: { turns: 4 }, usage: { initiator: NO_USAGE, peer: NO_USAGE } };
const text = (run: object) =>
  resultOf(
    {
      id: "3f2a",
      status: "completed",
      mode: "report",
      agents,
      caveats: [],
      ...spending,
      ...run,
    } as any,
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
  expect(at("bad")).toMatch(/NOT approved[^]*`make test`: \*\*failed[^]*two, is not confined/);
  expect(at("new")).toContain("`make test` has not been run on this change");
});

test("a review lists its findings in order, marks disputed ones and counts the rest", () => {
  const finding = (number: number, objection: string | null) => ({
    ...{ id: `P${number}`, severity: "low", file: "a.js", line: 1, quote: "x", text: "Bad." },
    ...{ title: "A *bad* one", standing: objection ? "disputed" : "agreed", objection },
  });
  const disputed = Array.from({ length: 11 }, (_, index) => finding(index + 2, "It is fine."));
  const shown = text({ mode: "review", findings: [finding(1, null), ...disputed] });
  expect(shown).toMatch(
    /12 by reading; 11 disputed[^]*P1 · A \\\*bad[^]*P2[^]*by reading · \*\*disputed/,
  );
  expect(shown).toMatch(/Objection:\*\* It is fine\.\n\n`final.md` has 2 more\.$/);
  expect(text({ mode: "review", findings: [] })).toContain("No findings");
});

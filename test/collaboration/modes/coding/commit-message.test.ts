import { expect, test } from "vitest";
import {
  commitMessage,
  pullRequestText,
} from "../../../../daemon/collaboration/modes/coding/commit-message";

const described = (content: string, status = "completed"): any => ({
  run: { id: "c1", goal: "The goal", status },
  seats: { initiator: { agent: "one" }, peer: { agent: "two" } },
  draft: { content },
});
const APPROVED = "Agent-Bridge: c1, approved by one and two";
const TABLE = "| a | b |\n| - | - |";

test.each([
  ["a table", `# fix: it\n\nWhy.\n\n${TABLE}\n\nMore.`, `fix: it\n\nWhy.\n\n${APPROVED}`],
  ["escapes", "# \x1b[31mRed\x1b]0;title\x07\n\nA\u202eB\0", `Red\n\nAB\n\n${APPROVED}`],
  ["no heading", "## Summary\n\nText", `The goal\n\n${APPROVED}`],
  ["trailers", "# It\n\nFixes #3\nRefs: 4", `It\n\nFixes #3\nRefs: 4\n${APPROVED}`],
  [
    "a long line",
    `# It\n\n- ${"word ".repeat(15)}`,
    `It\n\n- ${"word ".repeat(12)}word\n  word word\n\n${APPROVED}`,
  ],
])("a description with %s gives a plain commit message", (_what, description, message) => {
  expect(commitMessage(described(description))).toBe(message);
});

test("a description cannot claim an approval", () => {
  expect(commitMessage(described(`# It\n\n${APPROVED}`, "degraded"))).toBe(
    "It\n\nAgent-Bridge: c1, NOT approved by both one and two",
  );
});

test("a pull request has the results and then the whole description, and notifies nobody", () => {
  const description = `# It\n\nAsk @team about \`@scope/name\`.\n\n${TABLE}`;
  const { title, body } = pullRequestText(described(description), ["Tested."]);
  expect(title).toBe("It");
  expect(body).toContain(`- Tested.\n\n---\n\nAsk @\u2060team about \`@scope/name\`.\n\n${TABLE}`);
});

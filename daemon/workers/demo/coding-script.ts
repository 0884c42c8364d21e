import type { Play, Script } from "./reading";

const NUMERIC_SORT = "sort((a, b) => a - b)";
const ONE_MIDDLE = "  return sorted[Math.floor(sorted.length / 2)];";
const BOTH_MIDDLES = `  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 === 1 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;`;

const REGRESSION_TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "./median.mjs";

test("sorts by value, not as text", () => {
  assert.equal(median([10, 9, 100]), 10);
});

test("takes the mean of the two middle numbers", () => {
  assert.equal(median([1, 2, 3, 4]), 2.5);
});
`;

const FIRST_FIX = "- Numbers were sorted as text, so 100 came before 9.";
const DESCRIPTION = `# Fix median()

_A scripted demo. No model wrote this._

## Summary

${FIRST_FIX}

## Tests

Run them with \`node --test\`.
`;

const agreeOnScope: Play = async ({ isInitiator }, call) => {
  await call("file_list", {});
  if (!isInitiator) {
    await call("scope_accept", {});
    return "The scope fits the goal.";
  }
  await call("scope_set", {
    questions: ["For which lists is median() wrong, and why?"],
    sections: ["Summary", "Tests"],
    criteria: ["Each fault has a test that fails without its fix."],
  });
  return "I proposed a scope.";
};

const analyse: Play = async ({ isInitiator }, call) => {
  await call("file_read", { path: "median.mjs" });
  const text = isInitiator
    ? "median.mjs, line 2: sort() with no comparator sorts numbers as text."
    : "The only test has three one-digit numbers, so it proves very little.";
  await call("analysis_submit", { text });
  return "My analysis is in.";
};

const exchange: Play = async ({ isInitiator, messagesToAnswer }, call) => {
  for (const id of messagesToAnswer) {
    const text = "I think it is. Write a test that shows otherwise.";
    await call("peer_send", { kind: "reply", reply_to: id, text });
  }
  if (!isInitiator) {
    await call("peer_send", { kind: "challenge", text: "Is the sorting really the only fault?" });
  }
  return "I have made my point.";
};

const write: Play = async ({ isInitiator, draftVersion }, call) => {
  const path = "median.mjs";
  if (!isInitiator) {
    await call("file_write", { path: "median-cases.test.mjs", content: REGRESSION_TESTS });
    const text = "My new test fails: for a list of even length you return the upper middle.";
    await call("peer_send", { kind: "note", text });
  } else if (draftVersion === 0) {
    await call("file_edit", { path, old_text: "sort()", new_text: NUMERIC_SORT });
    await call("command_run", { command: "node --test" });
    await call("draft_write", {
      base_version: 0,
      content: DESCRIPTION,
      reason: "Describe the fix",
    });
  } else if (draftVersion === 1) {
    await call("file_edit", { path, old_text: ONE_MIDDLE, new_text: BOTH_MIDDLES });
    const bothFixes = `${FIRST_FIX}\n- For a list of even length it is now the mean of the two middle numbers.`;
    const edits = [{ old_text: FIRST_FIX, new_text: bothFixes }];
    await call("draft_patch", { base_version: 1, edits, reason: "Describe the second fix" });
  }
  await call("draft_submit", {});
  return "My work is in.";
};

const review: Play = async ({ candidateId }, call) => {
  const summary = "Both faults are fixed, and each has a test.";
  await call("review_submit", { candidate_id: candidateId, verdict: "approve", summary });
  return "I approved it.";
};

export const codingScript: Script = {
  scope: agreeOnScope,
  analysis: analyse,
  exchange,
  draft: write,
  revise: write,
  review,
};

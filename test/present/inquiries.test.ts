import { expect, test } from "vitest";
import { answerTo } from "../../daemon/present/inquiries";
import { inquiryLines } from "../../daemon/surfaces/cli/render/thread";

test("a number chooses an option, and a permission takes only a clear answer", () => {
  const question = { request: { kind: "question", text: "Which?", options: ["red", "blue"] } };
  const answers = ["2", "2.", "3", "green"].map((reply) => answerTo(question, reply));
  expect(answers).toEqual(["blue", "blue", "3", "green"]);
  const permission = { request: { kind: "permission" } };
  expect(answerTo(permission, "yes")).toBe("yes");
  expect(answerTo(permission, "yes, but not there")).toBeUndefined();
});

test("a terminal spells out what cannot be seen in every part of a permission request", () => {
  const hidden = "a\u200bb";
  const parts = { title: hidden, detail: hidden, diff: hidden, cwd: hidden, covers: hidden };
  const lines = inquiryLines({ request: { kind: "permission", ...parts }, deadline: 0 });
  expect(JSON.stringify(lines).match(/a\\\\u\{200b\}b/g)).toHaveLength(5);
});

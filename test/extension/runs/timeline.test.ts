import { expect, it } from "vitest";
import { Preview } from "../../../daemon/agents/preview";
import { NO_USAGE } from "../../../daemon/collaboration/engine/flow/budget";
import { withExcerpts } from "../../../extension/threads/excerpt";
import { readable } from "../../../extension/ui/pages/readable";
import { timelineView } from "../../../extension/runs/timeline/view";
import { splitAtFences } from "../../../extension/ui/webview/fences";

const budget = { turns: 9, rounds: 3, tokens: 9, timeMs: 9 };
const CODE = { commit: "abcdef012", runs: [], files: [], adoptions: [] };
const action = (name: unknown) => ({ id: String(name), label: "" });
const controls = { control: action, version: action, output: action, item: action };

function viewOf(fields: object, turns: object[], messages: object[] = []) {
  const lists = {
    seats: [],
    caveats: [],
    working: [],
    evidence: [],
    versions: [],
    verdicts: [],
    ledger: [],
    findings: [],
    decisions: [],
  };
  const facts = { status: "running", phase: "review", agents: { initiator: "ant", peer: "bee" } };
  const run = {
    ...lists,
    ...facts,
    budget,
    spent: budget,
    usage: { initiator: NO_USAGE, peer: NO_USAGE },
    createdAt: 0,
    draftVersion: 1,
    ...fields,
  };
  return timelineView({ run, turns, messages } as any, controls);
}

function turn(step: number, phase: string, seat: string, outcome: string | null = "completed") {
  return {
    id: `${step}${seat}`,
    step,
    phase,
    seat,
    outcome,
    startedAt: step * 10,
    endedAt: step * 10 + 5,
  };
}

it("marks a review that guidance voided, and shows no verdict for it", () => {
  const turns = [
    turn(1, "review", "initiator"),
    turn(1, "review", "peer", "interrupted"),
    turn(2, "revise", "initiator"),
    turn(3, "review", "initiator", null),
    turn(3, "review", "peer", null),
  ];
  const guidance = { id: "M1", author: "user", kind: "guidance", text: "Shorter", createdAt: 14 };
  const { sections, composer } = viewOf({}, turns, [guidance]);
  expect(sections).toMatchObject([
    {
      note: expect.stringContaining("Void"),
      rows: [
        { wide: { text: "Shorter" } },
        { initiator: [], peer: [{ title: "Its turn was interrupted" }] },
      ],
    },
    { title: "Revise" },
    {
      note: expect.stringContaining("sealed"),
      rows: [{ initiator: [{ isLive: true }], peer: [{ isLive: true }] }],
    },
  ]);
  expect(composer?.hint).toContain("voids");
});

it.each(["running", "waiting", "paused", "degraded", "cancelled", "completed"])(
  "says that both approved only if the run completed: %s",
  (status) => {
    const approval = { turnId: "t", seat: "peer", verdict: "approve", version: 1, createdAt: 12 };
    const view = viewOf({ status, verdicts: [approval] }, [turn(1, "review", "peer")]);
    expect(JSON.stringify(view).includes("Both agents approved")).toBe(status === "completed");
  },
);

it.each([
  ["report", "Both agents approved version 1", "openResult"],
  ["collaborative_coding", "Both agents approved version 1 and commit abcdef0", "openChanges"],
  ["review", "Both agents approved the list of findings, not the code", "fixFindings"],
])("says what was approved in a %s, and what to do next", (mode, title, nextStep) => {
  const code = mode === "collaborative_coding" ? CODE : null;
  const fields = { status: "completed", mode, code, findings: [{ standing: "agreed" }] };
  const { heading, sections } = viewOf(fields, []);
  expect(sections.at(-1)?.rows).toMatchObject([{ wide: { title } }]);
  expect(heading.actions).toMatchObject([{ id: nextStep }]);
});

it("leads to a coding run's changes as soon as there are some", () => {
  const buttonsWith = (files: object[]) =>
    viewOf({ code: { ...CODE, files } }, []).heading.actions.map(({ id }) => id);
  expect(buttonsWith([])).toEqual(["pause", "cancel"]);
  expect(buttonsWith([{ path: "a.js" }])).toEqual(["openChanges", "pause", "cancel"]);
});

it.each([
  [{ code: { ...CODE, adoptions: [{ as: "apply" }] } }, "Applied the change to your working files"],
  [
    { mode: "review", findings: [], snapshot: { base: "a", uncommittedOn: "a", files: [] } },
    "It covers the uncommitted changes",
  ],
])("says in the result what was adopted, or what was reviewed", (fields, note) => {
  const { sections } = viewOf({ status: "completed", ...fields }, []);
  const notes = expect.arrayContaining([expect.stringContaining(note)]);
  expect(sections.at(-1)?.rows).toMatchObject([{ wide: { notes } }]);
});

it("previews a retried text once, and only the end of a long one", () => {
  const preview = new Preview("t");
  preview.add({ type: "text", itemId: "a", delta: "Hel" });
  preview.add({ type: "text_discarded", itemId: "a" });
  preview.add({ type: "text", itemId: "b", delta: "Hello" });
  expect(preview.view().text).toBe("Hello");
  preview.add({ type: "text", itemId: "c", delta: `${"x".repeat(60_000)}end` });
  expect(preview.view().text).toBe(`…${"x".repeat(49_997)}end`);
});

it("drops controls from text, but spells them out in a command", () => {
  const hidden = "ls\u001b]0;; rm x\u0007\u202e";
  expect(readable({ id: hidden, text: "a\u001b[31mb\u202e", code: hidden } as any)).toEqual({
    id: hidden,
    text: "ab",
    code: "ls\\u{1b}]0;; rm x\\u{7}\\u{202e}",
  });
});

it("fences a selection so that a fence inside it stays inside", () => {
  const excerpt = { place: "a.md, line 1", language: "markdown", text: "```js\n" };
  expect(withExcerpts("Why?", [excerpt])).toBe(
    "Why?\n\nFrom a.md, line 1:\n````markdown\n```js\n````",
  );
});

it("sets fenced code apart, also while its fence is still open", () => {
  expect(splitAtFences("See:\n````md\n```\n````\n``` not a name\n```js\n  a")).toEqual([
    { isCode: false, text: "See:" },
    { isCode: true, text: "```" },
    { isCode: false, text: "``` not a name" },
    { isCode: true, text: "  a" },
  ]);
});

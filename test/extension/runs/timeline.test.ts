import { expect, it } from "vitest";
import { Preview } from "../../../daemon/agents/preview";
import { NO_USAGE } from "../../../daemon/host/usage";
import { withExcerpts } from "../../../extension/threads/excerpt";
import { waysOf } from "../../../extension/threads/view";
import { offlineView } from "../../../extension/ui/pages/offline";
import { readable } from "../../../extension/ui/pages/readable";
import { timelineView } from "../../../extension/runs/timeline/view";

const budget = { turns: 9, rounds: 3, tokens: 9, timeMs: 9 };
const CODE = { commit: "abcdef012", runs: [], files: [], adoptions: [], consents: [] };
const action = (name: unknown) => ({ id: String(name), label: "" });
const controls = {
  ...{ version: action, output: action, item: action, change: action, source: action },
  followUpWithText: () => action("reuse"),
  control: (id: string, isPrimary = false) => ({ id, label: "", isPrimary }),
  decide: (_: unknown, label: string, id: string) => ({ id, label }),
};
const cardsIn = (sections: any[] = []) =>
  sections
    .flatMap(({ rows }) => rows)
    .flatMap((row) => row.wide ?? [...row.initiator, ...row.peer]);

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
    ...{ goal: "Goal", depth: "thorough", code: null },
    budget,
    spent: budget,
    usage: { initiator: NO_USAGE, peer: NO_USAGE },
    createdAt: 0,
    draftVersion: 1,
    ...fields,
  };
  return timelineView({ run, turns, messages, result: "# Blue" } as any, controls);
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
    { title: "Start" },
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
  expect(composer?.ways[0].hint).toContain("voids");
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
  const { heading, lead, grows } = viewOf(fields, []);
  expect(cardsIn(lead)[0]).toMatchObject({ title });
  expect(heading.actions).toMatchObject([{ id: nextStep, isPrimary: true }]);
  expect(JSON.stringify(lead)).not.toContain('"isPrimary":true');
  expect(grows).toBe(false);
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
  const [{ facts }] = cardsIn(viewOf({ status: "completed", ...fields }, []).lead);
  expect(JSON.stringify(facts)).toContain(note);
});

it("opens a finished run on its tests, its challenge, its caveats, its cost and its text", () => {
  const fields = { tested: "Passed.", challenge: "Caught one.", caveats: ["Careful."] };
  const [outcome, answer] = cardsIn(viewOf({ status: "completed", ...fields }, []).lead);
  expect(outcome.facts.map(({ name, lines }: any) => `${name}: ${lines}`)).toEqual([
    "Tests: Passed.",
    "Second agent: Caught one.",
    "Caveats: Careful.",
    "Cost: It took 9 turns.",
  ]);
  expect(answer).toMatchObject({ text: "# Blue", isMarkdown: true, badge: undefined });
  expect(cardsIn(viewOf({ status: "degraded" }, []).lead)[1].badge.text).toBe("not approved");
});

it.each([
  [{ depth: "quick", phase: "draft" }, ["draft"], "Draft current, Review ahead"],
  [{ depth: "quick", phase: "revise" }, ["draft", "review"], "Revise current, Review ahead"],
  [
    { depth: "standard", status: "paused" },
    ["analysis", "draft"],
    "Analysis done, Draft done, Review halted",
  ],
  [{ depth: "quick", phase: "draft", code: CODE }, [], "Set-up current, Draft ahead, Review ahead"],
  [
    { mode: "review", phase: "analysis" },
    ["analysis"],
    "Analysis current, Exchange ahead, Review ahead",
  ],
  [{ status: "completed", phase: "done" }, ["revise", "review"], "Draft done, Review done"],
  [{ depth: "quick", status: "cancelled", phase: "done" }, ["draft"], "Draft halted, Review ahead"],
])(
  "shows the steps of the run's depth, and none as done that was not: %j",
  (fields, phases, steps) => {
    const { heading } = viewOf(
      fields,
      phases.map((phase, index) => turn(index + 1, phase, "peer")),
    );
    expect(heading.steps?.map(({ name, state }) => `${name} ${state}`).join(", ")).toBe(steps);
  },
);

it("shows a turn's prose once, and the whole goal with its sources", () => {
  const turns = [
    { ...turn(1, "exchange", "peer"), prose: "Passed on." },
    { ...turn(2, "draft", "initiator"), prose: "I cannot." },
  ];
  const note = { id: "M1", author: "peer", kind: "note", text: "Passed on.", createdAt: 15 };
  const goal = "Why?\n\n".padEnd(9000, "x");
  const { heading, sections } = viewOf({ goal, sources: ["a.pdf"] }, turns, [note]);
  expect(heading.title).toBe("Why?");
  expect(cardsIn(sections)).toMatchObject([
    { text: goal, list: [{ action: { id: "a.pdf" } }] },
    { key: "M1" },
    { title: "Said", text: "I cannot." },
  ]);
});

it.each([
  ["failing_base", "Go on (yes)?", ["yes: Yes, Go On", "no: No, Cancel the Run"]],
  ["commands", "Name it. Or cancel the run (no).", ["no: No, Cancel the Run"]],
])("puts a consent last, with buttons that say what they do: %s", (kind, text, buttons) => {
  const ledger = [
    {
      id: "Q1",
      kind: "question",
      raisedBy: "bridge",
      status: "open",
      text,
      responses: [],
      closedBy: null,
      createdAt: 1,
    },
  ];
  const code = { ...CODE, consents: [{ item: "Q1", kind }] };
  const view = viewOf({ status: "waiting", ledger, code }, [turn(1, "draft", "peer", null)]);
  const { actions } = cardsIn(view.sections).at(-1);
  expect(actions.map(({ id, label }: any) => `${id}: ${label}`)).toEqual(buttons);
  expect(view.composer?.ways.map(({ id }) => id)).toEqual(["Q1", "guide"]);
});

it("claims no work while the daemon is down, and leaves a finished run as it is", () => {
  const running = viewOf({ working: ["peer"] }, [turn(1, "review", "peer", null)]);
  const claims = /running|is working|"isLive":true|"current"/;
  expect(JSON.stringify(running)).toMatch(claims);
  expect(JSON.stringify(offlineView(running, "daemon stopped"))).not.toMatch(claims);
  const finished = viewOf({ status: "completed" }, []);
  expect(offlineView(finished, "daemon stopped")).toBe(finished);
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
  expect(
    readable({ id: hidden, text: "a\u001b[31mb\u202e", code: hidden, diff: "+\u202e" } as any),
  ).toEqual({
    id: hidden,
    text: "ab",
    diff: "+\\u{202e}",
    code: "ls\\u{1b}]0;; rm x\\u{7}\\u{202e}",
  });
});

it("fences a selection so that a fence inside it stays inside", () => {
  const excerpt = { place: "a.md, line 1", language: "markdown", text: "```js\n" };
  expect(withExcerpts("Why?", [excerpt])).toBe(
    "Why?\n\nFrom a.md, line 1:\n````markdown\n```js\n````",
  );
});

it("says that a thread's text is queued while a usage limit holds it", () => {
  const names = (holds: object[]) =>
    waysOf("ant", { inquiries: [], runningTurn: null, holds } as any).map(({ name }) => name);
  expect([names([]), names([{ reason: "usage_limit" }])]).toEqual([["Send"], ["Queue"]]);
});

it("gives the user's own text back to the box as it was typed", () => {
  const message = { type: "typed", typed: { draft: "\u001b[31m red\r\n\u202e" } } as const;
  expect(readable(message)).toEqual(message);
});

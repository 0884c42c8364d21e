import { expect, it } from "vitest";
import { statusText } from "../../../extension/daemon/status-text";
import { needInWords, needsOf } from "../../../extension/needs/needs";

const NO_WORK = { runs: [], threads: [], routines: [] };
const needsIn = (work: any) => needsOf({ ...NO_WORK, ...work });
const wordsOf = (work: any) => needsIn(work).map(needInWords);

const run = (more: object) => ({ id: "a", goal: "Fix add()", spent: { turns: 4 }, ...more });
const thread = (more: object) => ({ name: "t", agent: "ant", inquiries: [], holds: [], ...more });
const asking = thread({ inquiries: [{ id: "i", request: { kind: "permission", title: "rm x" } }] });
const routine = (outcome: string, more: object = {}, state = "local") => ({
  name: "news",
  status: "active",
  pausedBecause: null,
  lastRun: { id: "r", outcome, thread: "t", collaboration: null, delivery: { state } },
  ...more,
});

it("lists each open question, after the requests that silence would refuse", () => {
  const question = { kind: "question", status: "open", raisedBy: "peer" };
  const ledger = [
    { ...question, id: "Q1", text: "Answered", status: "closed" },
    { ...question, id: "Q2", text: "Which planet?" },
    { ...question, id: "Q3", text: "May it install?\nnpm ci", raisedBy: "bridge" },
  ];
  const runs = [run({ status: "degraded" }), run({ status: "waiting", ledger })];
  expect(wordsOf({ runs, threads: [asking] })).toEqual([
    "Permission: rm x",
    "Question: Which planet?",
    "Consent: May it install?",
    "Degraded: Fix add()",
  ]);
});

it("counts what a stop holds as one need, and nothing that goes on by itself or that the user paused", () => {
  const runs = ["stopped", "user", "usage_limit"].map((code) =>
    run({ status: "paused", cause: { code } }),
  );
  const threads = ["stopped", "stopped", "terminal", "usage_limit"].map((reason) =>
    thread({ state: "held", holds: [{ reason }] }),
  );
  const routines = ["held", "paused"].map((status) => routine("completed", { status }));
  expect(wordsOf({ runs, threads, routines })).toEqual(["Held: 1 run, 2 threads, 1 routine"]);
});

it.each([
  [routine("failed"), ["Failed: news"]],
  [routine("timed_out"), ["Timed out: news"]],
  [routine("failed", { pausedBecause: "Three failures." }), ["Paused: news"]],
  [routine("completed", {}, "failed"), ["Not delivered: news"]],
  [routine("completed"), []],
  [routine("stopped"), []],
  [routine("", { lastRun: null }), []],
])("says what is wrong with a routine: %#", (each, words) => {
  expect(wordsOf({ routines: [each] })).toEqual(words);
});

it("gives a second failure a new key, so that a dismissal does not hide it", () => {
  const keyAfter = (turns: number) =>
    needsIn({ runs: [run({ status: "degraded", spent: { turns } })] })[0].key;
  expect(keyAfter(4)).toBe(keyAfter(4));
  expect(keyAfter(5)).not.toBe(keyAfter(4));
});

it("puts needs before busy agents in the status bar, and claims none of a stopped daemon", () => {
  const needs = needsIn({ threads: [asking] });
  const busy: any = [{ name: "ant", turnsInFlight: 1 }];
  const connected: any = { state: "connected", pid: 1, version: "0.1.0", restartDeadline: null };
  expect(statusText(connected, busy, needs).note).toBe("1 needs you");
  expect(statusText(connected, busy, []).note).toBe("1 agent working");
  expect(statusText({ state: "stopped" }, [], needs).note).toBe("stopped");
});

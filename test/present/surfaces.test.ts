import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { NO_USAGE } from "../../daemon/host/usage";
import { standing } from "../../daemon/present/wording";
import { summaryOf as routineSummary } from "../../daemon/routines/collaboration-runner";
import { nextStepLines } from "../../daemon/surfaces/cli/render/next-step";
import { resultOf } from "../../daemon/surfaces/mattermost/runs/result";
import { haltText, standingText } from "../../daemon/surfaces/mattermost/runs/wording";
import { runOutputOf } from "../../daemon/surfaces/mcp/standing";
import { headNodes, runRow } from "../../extension/runs/rows";
import { timelineView } from "../../extension/runs/timeline/view";

vi.mock("vscode", () => ({
  ThemeIcon: class {},
  ThemeColor: class {},
  TreeItemCollapsibleState: {},
}));

const NOTES = ["NOT TESTED: nothing loads it.", "A test was deleted.", "is a script"];
const ACCOUNT = ["It caught a regression.", "9 turns. bee used 1,200 tokens ($0.12)."];
const CODING = "collaborative_coding";

/** How each action shows on the command line, in chat and over MCP. */
const SIGNS = {
  answer: [/decide 3f2a/, /!collab decide/, /collaboration_decide/],
  adopt: [/adopt 3f2a/, /!collab adopt/, /collaboration_adopt/],
  fixFindings: [/--from 3f2a"/, /!collab --from`/, /start with "from"\./],
  followUp: [/--from 3f2a --goal/, /!collab --from TEXT/, /"from" and "goal"/],
  continue: [/continue 3f2a/, /!collab continue/, /collaboration_continue/],
  changeCommands: [/commands 3f2a/, /!collab commands/, /collaboration_commands/],
  pause: [/pause 3f2a/, /!collab pause/, /collaboration_pause/],
  cancel: [/cancel 3f2a/, /!collab cancel/, /collaboration_cancel/],
};
const NAMES = Object.keys(SIGNS);

function runIn(mode: string, status: string): any {
  const budget = { turns: 9, rounds: 3, tokens: 9, timeMs: 9 };
  const finding = {
    id: "P1",
    title: "",
    standing: "agreed",
    file: "a",
    quote: "",
    text: "",
    objection: null,
  };
  return {
    ...{
      id: "3f2a",
      mode,
      status,
      phase: "review",
      depth: "quick",
      goal: "Goal",
      dir: "/run",
      repository: null,
    },
    ...{ agents: { initiator: "ant", peer: "bee" }, working: [], cause: null, resumeAt: null },
    ...{ tested: NOTES[0], caveats: [NOTES[1]], scripted: true, draftVersion: 1, createdAt: 0 },
    challenge: status === "completed" ? ACCOUNT[0] : null,
    usage: { initiator: NO_USAGE, peer: { ...NO_USAGE, outputTokens: 1200, costUsd: 0.124 } },
    ...{
      budget,
      spent: budget,
      seats: [],
      evidence: [],
      versions: [],
      verdicts: [],
      decisions: [],
    },
    ledger:
      status === "waiting"
        ? [
            {
              id: "Q1",
              kind: "question",
              status: "open",
              text: "?",
              raisedBy: "peer",
              responses: [],
              createdAt: 0,
            },
          ]
        : [],
    findings: mode === "review" ? [finding] : [],
  };
}

function inChat(run: any): string {
  if (run.status === "running") return standingText(run);
  const hasResult = ["completed", "degraded"].includes(run.status);
  return hasResult ? resultOf(run, { path: "final.md", content: "" }).text : haltText(run);
}

function inTimeline(run: any) {
  const offered = new Set<string>();
  const button = (name: string) => (offered.add(name), { id: name, label: "" });
  const controls: any = { control: button, item: () => ({}), followUpWithText: () => ({}) };
  const view = timelineView({ run, turns: [], messages: [] }, controls);
  if (view.composer?.ways.some(({ id }) => id === "Q1")) offered.add("answer");
  return { text: JSON.stringify(view), actions: NAMES.filter((name) => offered.has(name)) };
}

/** What the manifest puts in the menus of the run's row. A question has a row of its own. */
function inTree(run: any) {
  const menu = JSON.parse(readFileSync("package.json", "utf8")).contributes.menus[
    "view/item/context"
  ];
  const isOffered = (name: string) =>
    menu.some(
      ({ command, when }) =>
        command === `agentBridge.${name}` &&
        when.includes("=~") &&
        new RegExp(/viewItem =~ \/(.*)\//.exec(when)![1]).test(runRow(run).contextValue!),
    );
  return { text: JSON.stringify(headNodes(run)), actions: NAMES.filter(isOffered) };
}

test.each([
  ["report", "running", ["pause", "cancel"]],
  ["report", "waiting", ["answer", "pause", "cancel"]],
  ["report", "paused", ["continue", "cancel"]],
  ["report", "completed", ["followUp"]],
  ["review", "degraded", ["continue", "cancel"]],
  ["review", "completed", ["fixFindings", "followUp"]],
  [CODING, "running", ["pause", "cancel"]],
  [CODING, "waiting", ["answer", "changeCommands", "pause", "cancel"]],
  [CODING, "paused", ["continue", "changeCommands", "cancel"]],
  [CODING, "degraded", ["continue", "changeCommands", "cancel"]],
  [CODING, "completed", ["adopt", "followUp"]],
  [CODING, "cancelled", []],
])("every surface says the same of a %s that is %s", (mode, status, actions) => {
  const run = runIn(mode, status);
  const summary = { ...run };
  delete summary.seats;
  const { outcome, next } = runOutputOf(run);
  const typed = [JSON.stringify(nextStepLines(summary)), inChat(run), `${outcome} ${next}`].map(
    (text, surface) => ({ text, actions: NAMES.filter((name) => SIGNS[name][surface].test(text)) }),
  );
  const [timeline, tree] = [inTimeline(run), inTree(run)];

  for (const surface of [...typed, timeline]) expect(surface.actions).toEqual(actions);
  expect(tree.actions).toEqual(actions.filter((name) => name !== "answer"));
  const texts = [...typed, timeline, tree].map(({ text }) => text);
  for (const text of [...texts, routineSummary(run)]) {
    for (const note of NOTES) expect(text).toContain(note);
    if (status === "completed") for (const line of ACCOUNT) expect(text).toContain(line);
    expect(/both (agents )?approved/i.test(text)).toBe(status === "completed");
    expect(text.includes("not the code")).toBe(mode === "review" && status === "completed");
  }
});

test.each([
  ["running", "running · review · bee is working"],
  ["paused", "paused · review"],
  ["cancelled", "cancelled · review"],
])("says who is working only if that work goes on: %s", (status, words) => {
  expect(standing({ ...runIn("report", status), working: ["peer"] })).toBe(words);
});

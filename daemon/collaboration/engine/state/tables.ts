import type { Store } from "../../../store/store";
import { Table } from "../../../store/table";
import type { Rows, Run } from "./records";

export type Owned<Row> = Row & { collaborationId: string };

export interface Tables {
  runs: Table<Run>;
  rows: { [Name in keyof Rows]: Table<Owned<Rows[Name]>> };
}

const OF_A_REVIEW = ["coverage", "reading", "partsRead", "dismissed"] as const;

export function openTables(store: Store): Tables {
  return {
    runs: new Table<Run>(
      store,
      "collaborations",
      [
        "cause",
        "requireEvidence",
        "web",
        "earlierGoals",
        "sources",
        "scope",
        "step",
        "stalls",
        "budget",
        "allowance",
        "spent",
      ],
      ["depth", "overview"],
    ),
    rows: {
      seats: new Table(store, "seats", [
        "scripted",
        "confined",
        "webSearch",
        "usage",
        "resume",
        "seen",
      ]),
      turns: new Table(store, "collaboration_turns", ["usage", "failure"], ["prose"]),
      messages: new Table(store, "messages", ["pending"]),
      versions: new Table(store, "draft_versions", ["delta"], ["delta"]),
      evidence: new Table(
        store,
        "evidence",
        ["file", "quoteChecked", "researched", "searched", "check", "reproduction"],
        ["reproduction"],
      ),
      ledger: new Table(store, "ledger", ["blocking", "anchor", "assessment", "responses"]),
      decisions: new Table(store, "decisions"),
      verdicts: new Table(store, "verdicts", [], ["workId"]),
      leases: new Table(store, "leases"),
      research: new Table(store, "research_calls"),
      effects: new Table(store, "tool_effects"),
      coding: new Table(
        store,
        "code_changes",
        [
          "instructions",
          "files",
          "notices",
          "consents",
          "conflict",
          "warnings",
          "installed",
          "split",
          "touched",
          "uncommitted",
          "adoptions",
          "checks",
          "standing",
          "proposal",
          "leftOut",
          "incoming",
          "contributed",
          "recentSubjects",
          "update",
        ],
        ["folder", "buildCommand", "checks", "standing", "tree", "update"],
      ),
      snapshots: new Table(
        store,
        "snapshots",
        ["files", "instructions", "leftOut", "shell", ...OF_A_REVIEW],
        ["gitDir", ...OF_A_REVIEW],
      ),
      runs: new Table(store, "command_runs", ["grants", "tests"], ["name", "built", "tests"]),
    },
  };
}

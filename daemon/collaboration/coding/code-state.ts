import type { z } from "zod";
import type { Adoption, codeRecordSchema, CommandRun } from "../../protocol/coding";
import type { Seat } from "../../protocol/collaboration";
import type { Board } from "../state/board";
import type { Notice } from "./commands/notice";
import type { Instructions } from "./git/instructions";

/** The dependencies of the base commit, as opposed to the fingerprint of a change to them. */
export const BASE_DEPENDENCIES = "base";

/** With the draft, a diff must fit in one prompt. */
export const MAX_DIFF_CHARS = 500_000;

/** What is stored about the code of a coding run. Git holds the rest. */
export interface CodeRecord extends Omit<z.infer<typeof codeRecordSchema>, "runs"> {
  /** The folder that the user named, from the repository's root. */
  subfolder: string;
  stage: "new" | "ready" | "cleaned";
  /** The commit of an earlier run, until the worktrees have been brought to it. */
  carryOver: string | null;
  instructions: Instructions[];
  notices: Notice[];
  /** Of the base and the commit; null if it is too large to review. */
  diff: string | null;
  /** The last set-up: for which dependencies, after which question, and the run that failed. */
  installed: { dependencies: string; question: string | null; failedRun: number | null } | null;
  /** The files and folders that each seat has to itself in the first draft. */
  split: Record<Seat, string[]> | null;
  /** Worktrees that a turn may have changed, and whether to commit that or to undo it. */
  touched: Partial<Record<Seat, "commit" | "undo">>;
  /** Work of a seat that could not be committed, and why. */
  uncommitted: { seat: Seat; text: string; blocking: boolean }[];
  adoptions: Adoption[];
}

export interface CommandRunRecord extends CommandRun {
  /** The end of its output. */
  tail: string;
}

export interface Code extends CodeRecord {
  runs: CommandRunRecord[];
}

export function codeOf(board: Board): Code {
  const { code } = board.state;
  if (!code) throw new Error(`Collaboration ${board.id} has no code.`);
  return code;
}

export function updateCode(board: Board, changes: Partial<CodeRecord>): void {
  board.change("coding", {}, changes);
}

/** Stored before the change is made, so that a crash cannot hide it. */
export function markTouched(board: Board, seat: Seat, how: "commit" | "undo"): void {
  updateCode(board, { touched: { [seat]: how, ...codeOf(board).touched } });
}

export function lastRun(
  runs: CommandRunRecord[],
  purpose: CommandRun["purpose"],
  commit: string,
): CommandRunRecord | undefined {
  return runs.findLast(
    (run) =>
      run.purpose === purpose &&
      run.commit === commit &&
      !["running", "interrupted"].includes(run.outcome),
  );
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}

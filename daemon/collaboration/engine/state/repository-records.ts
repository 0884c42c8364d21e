import type { z } from "zod";
import type { Adoption, codeRecordSchema, CommandRun } from "../../../protocol/coding";
import type { LedgerItem, Seat } from "../../../protocol/collaboration";
import type { SnapshotInfo } from "../../../protocol/review";
import type { Notice } from "../../../repository/commands/notice";
import type { Commands } from "../../../repository/commands/project";
import type { Difference } from "../../../repository/git/commit-reader";
import type { Instructions } from "../../../repository/git/instructions";
import type { LeftOut } from "../../../repository/git/scanner";

/** With the draft, a diff must fit in one prompt. */
export const MAX_DIFF_CHARS = 500_000;

export interface SnapshotRecord extends SnapshotInfo {
  subfolder: string;
  instructions: Instructions[];
  diff: string;
  leftOut: LeftOut[];
  /** Null if no command can be run on it. */
  shell: ShellPlan | null;
  /** Why there is no shell, or why it lacks the dependencies. */
  shellNote: string | null;
  /** For a review, as are the rest: what the repository's worktrees share. */
  gitDir?: string;
  reading?: Reading;
  /** By seat: the parts of a long diff that it has been given. */
  partsRead?: Partial<Record<Seat, number[]>>;
  /** By ledger item: why the user dismissed it after the review had completed. */
  dismissed?: Record<string, string>;
}

/** What a review takes over from earlier ones, and what later ones can take over from it. */
export interface Reading {
  /** A hash of what was asked, and of whom. Null if no other review can stand in for it. */
  terms: string | null;
  /** A hash of both trees. */
  content: string;
  branch: string | null;
  steps: (Pick<Difference, "path" | "before" | "after"> & { isRead: boolean })[];
  carried: CarriedFinding[];
  dismissals: Dismissal[];
}

export interface CarriedFinding {
  origin: string;
  item: LedgerItem;
  /** Null if its quotation is no longer in the file. */
  line: number | null;
  /** The findings of other reviews that this one stands for. */
  twins?: { origin: string; text: string }[];
}

export interface Dismissal {
  path: string;
  quote: string;
  text: string;
  reason: string;
}

export interface ShellPlan {
  commands: Commands;
  searchPath: string;
  /** The code is the user's own, or they have named the set-up command for it. */
  isTrusted: boolean;
  /** Where set-up runs, if not on the snapshot: uncommitted work may be anyone's patch. */
  setUpAt?: string;
}

/** What is stored about the code of a coding run. Git holds the rest. */
export interface CodeRecord extends Omit<z.infer<typeof codeRecordSchema>, "runs"> {
  /** The folder that the user named, from the repository's root. */
  subfolder: string;
  /** The PATH of the terminal that the run was started from. */
  searchPath: string | null;
  /** Earlier runs were of other commands, and no longer count. */
  firstRun: number;
  /** An agent's commands, until the user has answered and they are saved. */
  proposal: Commands | null;
  /** When the author was sent back because the tests do not see the change. */
  returnedInStep: number | null;
  /** The user's uncommitted files that are not in the base. */
  leftOut: LeftOut[];
  /** Of the commit. A run of release 0.1.0 may lack it. */
  tree?: string;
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
  /** By seat: the diff of its peer's latest edits to the change. */
  incoming: Partial<Record<Seat, string>>;
  /** By seat: the files that it has changed. */
  contributed: Partial<Record<Seat, string[]>>;
  /** Of the base's latest commits, which show the repository's convention. */
  recentSubjects: string[];
  /** Set if the run brings an earlier change up to date: the files in which that conflicted. */
  update?: { conflicts: string[] };
}

export interface CommandRunRecord extends CommandRun {
  /** The end of its output. */
  tail: string;
}

export interface Code extends CodeRecord {
  runs: CommandRunRecord[];
}

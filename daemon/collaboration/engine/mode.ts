import type { Config } from "../../config/schema";
import type {
  Detail,
  GateCheck,
  LedgerItem,
  Mode,
  Phase,
  Scope,
  Seat,
  Summary,
} from "../../protocol/collaboration";
import type { ActiveRun } from "./active-run";
import type { Context } from "./context";
import type { Candidate } from "./gate/candidate";
import type { Receipt } from "./receipt/receipt";
import type { VerifyCheck, Whereabouts } from "./receipt/verify";
import type { Order, StartRequest } from "./start/request";
import { isShort, type State } from "./state/records";
import type { CodeRecord, SnapshotRecord } from "./state/repository-records";
import type { StoredRun } from "./state/stored-run";
import type { AnyTool } from "./tools/toolbox";

/** What is stored about the user's repository when a run starts. */
export interface Material {
  code?: CodeRecord;
  snapshot?: SnapshotRecord | null;
  /** A run that already does what is asked, so that none has to start. */
  sameAs?: string;
}

/** What a seat is asked to do in the current step. */
export interface Assignment {
  task: string;
  owed: string[];
  ending: string;
}

/** Work of the daemon's own. It can be cut off and done again. */
export type Chore = (active: ActiveRun, signal: AbortSignal) => Promise<void>;

export type Modes = Record<Mode, ModeDefinition>;

export interface ThoroughFlow {
  /** Sets up the first step, unless the run follows up another. */
  begin(stored: StoredRun): void;
  /** Moves on from a finished step before the review. */
  advance(stored: StoredRun): void;
  /** Where the synthesizer takes up what a review has asked for. */
  revisionPhase: Phase;
  /** For a step before the review. */
  assignment(state: State, seat: Seat): Assignment;
  /** What to look for in the first review. */
  firstReview: string;
  tools(state: State): AnyTool[];
}

/** What a mode brings to a quick or standard run. `flow/short.ts` has the steps. */
export interface ShortFlow {
  /** What the work is held to, besides the criteria that the analyses add. */
  scope: Scope;
  tasks(state: State): { analyse: string; write: string; revise: string; attack: string };
  tools(state: State, seat: Seat): AnyTool[];
}

/**
 * All that differs between the kinds of run. The engine does the rest: turns, budgets, the review
 * and the gate. What is optional here is an addition, and has no default behaviour.
 */
export interface ModeDefinition {
  /** Those of its options that not every mode takes. */
  ownOptions?: (keyof StartRequest)[];
  needsRepository: boolean;
  defaultGoal?: string;
  citesEvidence: boolean;
  timeLimits(sessions: Config["sessions"]): { runMs: number; turnMs: number };
  /** Looks at the user's repository, and throws if it is unfit. It stores nothing. */
  prepare(context: Context, order: Order, earlier?: State, lineage?: State[]): Promise<Material>;
  /** Adds to the record of a new run, before its first step. */
  onStart?(stored: StoredRun): void;
  /** How a completed run of this mode is followed up. */
  followUp: FollowUp;

  thorough: ThoroughFlow;
  /** Without it, every run of the mode is thorough. */
  short?: ShortFlow;

  /** What no turn may start before. */
  nextChore?(stored: StoredRun): Chore | null;
  choreBesideTurns?(stored: StoredRun): Chore | null;
  onTurnStart?(stored: StoredRun, seat: Seat): void;
  /** Throws if the user's words do not settle the item. */
  onDecision?(stored: StoredRun, item: string, text: string): void;
  /** The ledger's id of an item that the result shows under another. */
  itemIdOf?(state: State, shown: string): string | undefined;
  /** The draft with what the bridge itself writes into it. */
  completeDraft?(state: State, content: string): string;

  /** Given once, when a seat's session starts. */
  instructions?: string;
  /** In every prompt. */
  describeResources?(state: State, seat: Seat): string[];
  /** Told once, and again whenever it changes. */
  news?(state: State, seat: Seat): string[];
  /** What a reviewer is given besides the draft. */
  describeCandidate?(state: State): string[];
  /** Whether a seat must have a turn with this item before the review. */
  needsTurn?(item: LedgerItem): boolean;

  /** The checks on the text itself. `verify` runs them again, from the receipt alone. */
  contentChecks(candidate: Candidate, content: string): GateCheck[];
  /** Further checks that need no reviewer: all, and those that a seat can satisfy in its turn. */
  checks?(state: State): GateCheck[];
  checksWithinTurn?(state: State): GateCheck[];

  /** It reads only what it needs, since every row of a list has it. */
  notes?(stored: StoredRun): Pick<Summary, "caveats" | "tested">;
  /** What that seat added to the result, as clauses that follow its name. */
  contributions?(state: State, challenger: Seat): string[];
  detail?(state: State, worktreesDir: string): Partial<Pick<Detail, "findings" | "code">>;
  /** More files for the run's folder, by name, to be written as JSON. */
  exports?(state: State): Record<string, unknown>;
  /** For the best effort of a run that did not complete. */
  workSoFar(state: State): string;
  verify?(receipt: Receipt, where: Whereabouts): Promise<VerifyCheck[]>;
}

export interface FollowUp {
  mode: Mode;
  /** The request, with what the earlier run decides or suggests. Throws if it cannot follow. */
  inheritRequest(request: StartRequest, earlier: State): StartRequest;
  /** Copies what still holds of the earlier record, but none of its approvals. */
  inheritRecord(stored: StoredRun, request: StartRequest, earlier: State): void;
}

export function shortFlowOf({ mode, run }: State): ShortFlow | undefined {
  return isShort(run) ? mode.short : undefined;
}

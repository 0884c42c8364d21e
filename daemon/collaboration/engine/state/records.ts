import type {
  Budget,
  Cause,
  Decision,
  Depth,
  Evidence,
  LedgerItem,
  Message,
  Mode,
  Phase,
  Scope,
  Seat,
  SeatInfo,
  SeatTurnInfo,
  Spent,
  Status,
  Verdict,
  VersionInfo,
} from "../../../protocol/collaboration";
import type { Failure, SessionInfo, TokenUsage } from "../../../protocol/turn";
import type { Delta } from "../draft/differences";
import type { ModeDefinition } from "../mode";
import type { Code, CodeRecord, CommandRunRecord, SnapshotRecord } from "./repository-records";

export const SEATS = ["initiator", "peer"] as const;

export function otherSeat(seat: Seat): Seat {
  return seat === "initiator" ? "peer" : "initiator";
}

export const DRAFTING: Phase[] = ["draft", "revise"];

export function isDrafting(phase: Phase): boolean {
  return DRAFTING.includes(phase);
}

/** In a short run, one seat writes and approves as it submits, and then the other reviews. */
export function isShort({ depth }: Pick<Run, "depth">): boolean {
  return depth === "quick" || depth === "standard";
}

export interface VerdictRecord extends Verdict {
  /** In a short run: the work as it stood when the verdict was given. */
  workId?: string;
}

/** A verdict with the findings that it opens and closes, before the other seat may see it. */
export interface SealedReview {
  verdict: VerdictRecord;
  findings: Pick<LedgerItem, "text" | "blocking" | "anchor">[];
  closed: { id: string; resolution: string }[];
  /** The reviewer's edits to its files become part of the work. */
  keepsEdits?: boolean;
}

/** Why a seat's last turn did not finish its part. */
export interface Setback {
  code: Failure["code"] | "left_undone" | "could_not_review";
  message: string;
  resetsAt?: number;
}

/** One seat's share of a step. It may take several turns. */
export interface Part {
  seat: Seat;
  /** It has called the tool that ends this step. */
  submitted: boolean;
  done: boolean;
  setbacks: Setback[];
  review: SealedReview | null;
  /** From its analysis, and as sealed as that is. */
  criteria?: string[];
}

/** The checkpoint: what is being waited for. Its number survives retries and restarts. */
export interface Step {
  number: number;
  /** How many steps this phase has had, this one included. */
  inPhase: number;
  parts: Part[];
  candidateId: string | null;
}

export interface Stalls {
  /** What had been achieved when the last drafting step ended. */
  mark: string;
  idleSteps: number;
  repeatedRounds: number;
}

export interface SourceFile {
  /** With its folders, if it came in one. */
  name: string;
  sha256: string;
  chars: number;
  /** Set for an image. */
  mimeType?: string;
  /** Set for a PDF or a Word file: of the text that was taken from it. */
  textSha256?: string;
  /** Sentences that name what was left out of it, or of its folder. */
  omissions?: string[];
}

export interface Run {
  id: string;
  mode: Mode;
  /** A run of release 0.1.0 has none, and is thorough. */
  depth?: Depth;
  goal: string;
  /** The author's words at the top of a document that the bridge writes. */
  overview?: string;
  /** What the second agent changed, once the run has completed. */
  challenge: string | null;
  status: Status;
  phase: Phase;
  cause: Cause | null;
  resumeAt: number | null;
  workspace: string | null;
  repository: string | null;
  idempotencyKey: string | null;
  requireEvidence: boolean;
  web: boolean;
  /** The run that this one follows up, and the goals of all that came before. */
  follows: string | null;
  earlierGoals: string[];
  sources: SourceFile[];
  scope: Scope | null;
  synthesizer: Seat;
  draftVersion: number;
  step: Step;
  stalls: Stalls;
  budget: Budget;
  /** What the user first allowed, and `continue` allows again. */
  allowance: Budget;
  spent: Spent;
  createdAt: number;
  updatedAt: number;
}

export interface SeatRecord extends SeatInfo {
  requestedModel: string | null;
  requestedEffort: string | null;
  resume: SessionInfo["resume"];
  /** Keys of the news that this seat's session was shown in a turn that completed. */
  seen: string[];
}

export interface TurnRecord extends SeatTurnInfo {
  /** Set only if the prompt held that whole candidate. */
  candidateId: string | null;
  promptChars: number;
  generation: number | null;
  sessionId: string | null;
  model: string | null;
  effort: string | null;
  usage: TokenUsage;
}

export interface MessageRecord extends Message {
  hash: string;
  idempotencyKey: string | null;
}

export interface DraftVersion extends VersionInfo {
  content: string;
}

/** Only the latest version need be whole. Read the others with `StoredRun.draftAt`. */
export interface VersionRecord extends DraftVersion {
  /** If present, it makes the content from that of the next version, and `content` is empty. */
  delta?: Delta;
}

export interface Lease {
  seat: Seat;
  turnId: string;
  section: string;
  expiresAt: number;
}

export interface ResearchCall {
  seat: Seat;
  turnId: string;
  kind: "search" | "fetch" | "read";
  target: string;
  at: number;
}

/** A tool call that added something in the current step, so that a repeat adds nothing. */
export interface ToolEffect {
  hash: string;
  result: string;
}

/** The rows that belong to one collaboration, by table. */
export interface Rows {
  seats: SeatRecord;
  turns: TurnRecord;
  messages: MessageRecord;
  versions: VersionRecord;
  evidence: Evidence;
  ledger: LedgerItem;
  decisions: Decision;
  verdicts: VerdictRecord;
  leases: Lease;
  research: ResearchCall;
  effects: ToolEffect;
  snapshots: SnapshotRecord;
  coding: CodeRecord;
  runs: CommandRunRecord;
}

/** All that the gate, the prompts and the coordinator's rules read. */
export interface State {
  mode: ModeDefinition;
  run: Run;
  seats: Record<Seat, SeatRecord>;
  draft: DraftVersion | null;
  messages: MessageRecord[];
  evidence: Evidence[];
  ledger: LedgerItem[];
  decisions: Decision[];
  verdicts: VerdictRecord[];
  code: Code | null;
  snapshot: SnapshotRecord | null;
}

import {
  type Detail,
  seatInfoSchema,
  type Summary,
  verdictSchema,
} from "../../protocol/collaboration";
import { snapshotSchema } from "../../protocol/review";
import { evaluateGate } from "./gate/gate";
import { snapshotCaveats } from "./snapshot/describe";
import { sourceCaveats } from "./source/describe";
import { type SeatRecord, SEATS } from "./state/records";
import type { StoredRun } from "./state/stored-run";

export function summaryOf(stored: StoredRun, dir: string): Summary {
  const { run } = stored;
  const { initiator, peer } = stored.seats();
  const { caveats = [], ...tested } = stored.mode.notes?.(stored) ?? {};
  const [snapshot] = run.repository === null ? [] : stored.all("snapshots");
  return {
    id: run.id,
    status: run.status,
    dir,
    mode: run.mode,
    depth: run.depth ?? "thorough",
    goal: run.goal,
    phase: run.phase,
    cause: run.cause,
    resumeAt: run.resumeAt,
    workspace: run.workspace,
    repository: run.repository,
    follows: run.follows,
    agents: { initiator: initiator.agent, peer: peer.agent },
    scripted: initiator.scripted || peer.scripted,
    caveats: [
      ...[initiator, peer].flatMap((seat) => caveatsOf(seat, run.web)),
      ...sourceCaveats(run.sources),
      ...caveats,
      ...(snapshot ? snapshotCaveats(stored, snapshot) : []),
    ],
    ...tested,
    challenge: run.challenge,
    usage: { initiator: initiator.usage, peer: peer.usage },
    working: stored.all("turns", { outcome: null }).map((turn) => turn.seat),
    draftVersion: run.draftVersion,
    budget: run.budget,
    spent: run.spent,
    createdAt: run.createdAt,
    updatedAt: run.updatedAt,
  };
}

export function detailOf(stored: StoredRun, dir: string, worktreesDir: string): Detail {
  const { state } = stored;
  return {
    ...summaryOf(stored, dir),
    seats: SEATS.map((seat) => seatInfoSchema.parse(state.seats[seat])),
    scope: state.run.scope,
    synthesizer: state.run.synthesizer,
    gate: evaluateGate(state),
    versions: stored.versions(),
    evidence: state.evidence,
    ledger: state.ledger,
    decisions: state.decisions,
    verdicts: verdictSchema.array().parse(state.verdicts),
    snapshot: state.snapshot && snapshotSchema.parse(state.snapshot),
    overview: state.run.overview ?? null,
    findings: [],
    sources: state.run.sources.map(({ name }) => name),
    code: null,
    ...state.mode.detail?.(state, worktreesDir),
  };
}

function caveatsOf(
  { seat, agent, confined, webSearch, scripted }: SeatRecord,
  web: boolean,
): string[] {
  const caveats = [];
  if (!confined) caveats.push("is not confined: it may reach your files and run commands");
  if (web && !webSearch && !scripted)
    caveats.push("has no web search: it may be unable to check a web source");
  return caveats.map((caveat) => `The ${seat}, ${agent}, ${caveat}.`);
}

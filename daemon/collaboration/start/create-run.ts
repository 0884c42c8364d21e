import { rm } from "node:fs/promises";
import { repositoryConfig } from "../../config/repositories";
import type { Budget, Seat } from "../../protocol/collaboration";
import { BridgeError } from "../../protocol/errors";
import { planCode } from "../coding/start";
import { type Context, exportDir } from "../context";
import { DEFAULT_BUDGET, NO_USAGE } from "../flow/budget";
import { NO_STALLS } from "../flow/progress";
import { beginStep, freshPart } from "../flow/steps";
import { REVIEW_SCOPE } from "../review/findings";
import { captureForReport, captureForReview, keepSnapshot } from "../snapshot/capture";
import { type LoadedSource, saveSources } from "../sources";
import type { Board } from "../state/board";
import type { Boards } from "../state/boards";
import { type Run, type SeatRecord, SEATS, type SourceFile, type State } from "../state/records";
import { inheritCode, inheritRecord } from "./follow-up";
import type { Order, Pair } from "./request";

export interface NewRun {
  order: Order;
  pair: Pair;
  sources: LoadedSource[];
  /** The completed run that it follows up. */
  earlier?: State;
}

/** Looks at both agents and the repository, and throws if any is unfit. It stores no run. */
export async function checkRun(context: Context, plan: NewRun) {
  const seats = await checkedSeats(context, plan.order, plan.pair);
  const code = await checkedCode(context, plan);
  return { seats, code, snapshot: code ? null : await capturedSnapshot(plan) };
}

export async function createRun(context: Context, boards: Boards, plan: NewRun): Promise<string> {
  const { order, sources } = plan;
  const { seats, code, snapshot } = await checkRun(context, plan);
  const id = context.newId();
  const dir = exportDir(context, id);
  try {
    if (snapshot) await keepSnapshot(snapshot, id);
    const run = newRun(context, id, order, await saveSources(dir, sources));
    await boards.create({ ...run, repository: (code ?? snapshot)?.repository ?? null }, (board) => {
      for (const seat of seats) board.add("seats", seat);
      if (snapshot) board.add("snapshots", snapshot);
      if (code) board.add("coding", code);
      begin(board, plan);
    });
  } catch (error) {
    await rm(dir, { recursive: true, force: true });
    throw error;
  }
  return id;
}

function begin(board: Board, { order, earlier }: NewRun): void {
  const { code } = board.state;
  board.setStatus("running");
  if (code)
    board.report(
      "notice",
      null,
      null,
      `Test command (${code.testCommandFrom}): ${code.testCommand}`,
    );
  if (earlier) {
    inheritRecord(board, order, earlier);
  } else if (order.mode === "review") {
    board.update({ scope: REVIEW_SCOPE });
    beginStep(board, "analysis", SEATS);
  } else {
    board.events.push({ type: "phase", phase: "scope" });
  }
}

async function checkedCode({ config, sandbox }: Context, { order, earlier }: NewRun) {
  if (order.mode !== "collaborative_coding") return null;
  const subfolder = (earlier?.code ?? earlier?.snapshot)?.subfolder;
  const code = await planCode(config.current(), order, subfolder);
  await sandbox.check(repositoryConfig(config.current(), code.repository));
  return earlier ? inheritCode(code, earlier) : code;
}

async function capturedSnapshot({ order, earlier }: NewRun) {
  // The same one, because the evidence that is carried over names its lines.
  if (earlier) return earlier.snapshot;
  const { repository } = order;
  if (repository === undefined) return null;
  const capture = order.mode === "review" ? captureForReview : captureForReport;
  return capture({ ...order, repository });
}

/** With a repository it is opt-in, so that private code does not leave in a query or a URL. */
function usesWeb({ web, repository }: Order): boolean {
  return web ?? repository === undefined;
}

async function checkedSeats(
  { agents }: Context,
  request: Order,
  pair: Pair,
): Promise<SeatRecord[]> {
  async function checkedSeat(seat: Seat): Promise<SeatRecord> {
    const agent = pair[seat];
    const { runtime, version, capabilities } = await agents.check(agent);
    if (!capabilities.tools) {
      throw new BridgeError(
        "agent_unavailable",
        `${agent} cannot take a seat, because its runtime (${runtime} ${version}) cannot offer the bridge's tools. Choose another agent.`,
      );
    }
    return {
      seat,
      agent,
      runtime,
      runtimeVersion: version,
      scripted: capabilities.scripted,
      confined: capabilities.confined,
      webSearch: capabilities.webSearch && usesWeb(request),
      requestedModel: request[seat].model ?? null,
      requestedEffort: request[seat].effort ?? null,
      sessionId: null,
      model: null,
      effort: null,
      usage: NO_USAGE,
      resume: null,
      seen: [],
    };
  }
  return Promise.all([checkedSeat("initiator"), checkedSeat("peer")]);
}

function newRun(
  context: Context,
  id: string,
  request: Order,
  sources: SourceFile[],
): Omit<Run, "repository"> {
  const now = context.clock.now();
  const { sessions } = context.config.current();
  const timeMs =
    request.mode === "collaborative_coding"
      ? sessions.coding_collaboration_timeout_ms
      : sessions.collaboration_timeout_ms;
  const budget: Budget = { ...DEFAULT_BUDGET, timeMs, ...request.budget };
  return {
    id,
    mode: request.mode,
    goal: request.goal,
    status: "running",
    phase: "scope",
    cause: null,
    resumeAt: null,
    workspace: request.workspace ?? null,
    idempotencyKey: request.idempotencyKey ?? null,
    requireEvidence: request.mode === "report" && request.requireEvidence,
    web: usesWeb(request),
    follows: null,
    earlierGoals: [],
    sources,
    scope: null,
    synthesizer: "initiator",
    draftVersion: 0,
    step: { number: 1, inPhase: 1, parts: [freshPart("initiator")], candidateId: null },
    stalls: NO_STALLS,
    budget,
    allowance: budget,
    spent: { turns: 0, rounds: 0, tokens: 0, timeMs: 0 },
    createdAt: now,
    updatedAt: now,
  };
}

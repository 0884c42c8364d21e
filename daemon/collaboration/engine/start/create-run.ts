import { rm } from "node:fs/promises";
import { NO_USAGE } from "../../../host/usage";
import type { Budget, Seat } from "../../../protocol/collaboration";
import { BridgeError } from "../../../protocol/errors";
import { type Context, exportDir } from "../context";
import { DEFAULT_BUDGET } from "../flow/budget";
import { NO_STALLS } from "../flow/progress";
import { beginShort } from "../flow/short";
import { beginStep, freshPart } from "../flow/steps";
import { shortFlowOf } from "../mode";
import { keepSnapshot } from "../snapshot/capture";
import type { LoadedSource } from "../source/content";
import { saveSources } from "../sources";
import type { Run, SeatRecord, SourceFile, State } from "../state/records";
import type { RunStore } from "../state/run-store";
import type { StoredRun } from "../state/stored-run";
import { inheritRecord } from "./follow-up";
import type { Order, Pair } from "./request";

export interface NewRun {
  order: Order;
  pair: Pair;
  sources: LoadedSource[];
  /** The completed run that it follows up. */
  earlier?: State;
  /** The runs before that one, oldest first, and then itself. */
  lineage?: State[];
}

/** Looks at both agents and the repository, and throws if any is unfit. It stores no run. */
export async function checkRun(context: Context, plan: NewRun) {
  const seats = await checkedSeats(context, plan.order, plan.pair);
  const { order, earlier, lineage } = plan;
  const material = await context.modes[order.mode].prepare(context, order, earlier, lineage);
  return { seats, ...material };
}

export async function createRun(
  context: Context,
  runStore: RunStore,
  plan: NewRun,
): Promise<string> {
  const { order, sources } = plan;
  const { seats, code, snapshot, sameAs } = await checkRun(context, plan);
  if (sameAs !== undefined) return sameAs;
  const id = context.newId();
  const dir = exportDir(context, id);
  try {
    if (code?.uncommittedOn) await keepSnapshot(context, { ...code, commit: code.base }, id);
    if (snapshot) await keepSnapshot(context, snapshot, id);
    const run = newRun(context, id, order, await saveSources(dir, sources));
    await runStore.create(
      { ...run, repository: (code ?? snapshot)?.repository ?? null },
      (stored) => {
        for (const seat of seats) stored.add("seats", seat);
        if (snapshot) stored.add("snapshots", snapshot);
        if (code) stored.add("coding", code);
        begin(stored, plan);
      },
    );
  } catch (error) {
    await rm(dir, { recursive: true, force: true });
    throw error;
  }
  return id;
}

function begin(stored: StoredRun, { order, earlier }: NewRun): void {
  const { code } = stored.state;
  stored.setStatus("running");
  if (code?.testCommand)
    stored.notice(`Test command (${code.testCommandFrom}): ${code.testCommand}`);
  if (earlier) inheritRecord(stored, order, earlier);
  stored.mode.onStart?.(stored);
  const short = shortFlowOf(stored.state);
  if (short) beginShort(stored, short);
  else if (earlier) beginStep(stored, "revise", [stored.run.synthesizer]);
  else stored.mode.thorough.begin(stored);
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

export function budgetOf({ modes, config }: Context, order: Order): Budget {
  const timeMs = modes[order.mode].timeLimits(config.current().sessions).runMs;
  return { ...DEFAULT_BUDGET, timeMs, ...order.budget };
}

function newRun(
  context: Context,
  id: string,
  request: Order,
  sources: SourceFile[],
): Omit<Run, "repository"> {
  const now = context.clock.now();
  const mode = context.modes[request.mode];
  const budget = budgetOf(context, request);
  return {
    id,
    mode: request.mode,
    depth: request.depth,
    goal: request.goal,
    challenge: null,
    status: "running",
    phase: "scope",
    cause: null,
    resumeAt: null,
    workspace: request.workspace ?? null,
    idempotencyKey: request.idempotencyKey ?? null,
    requireEvidence: mode.citesEvidence && request.requireEvidence,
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

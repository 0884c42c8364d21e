import { rm } from "node:fs/promises";
import { DEMO_AGENTS } from "../agents/agents";
import { repositoryConfig } from "../config/repositories";
import type { Budget, Seat } from "../protocol/collaboration";
import type { collaborationMethods } from "../protocol/collaboration-api";
import { BridgeError } from "../protocol/errors";
import type { ParsedParamsOf } from "../protocol/method";
import { planCode } from "./coding/start";
import { type Context, exportDir } from "./context";
import { DEFAULT_BUDGET, NO_USAGE } from "./flow/budget";
import { NO_STALLS } from "./flow/progress";
import { freshPart } from "./flow/steps";
import { type LoadedSource, saveSources } from "./sources";
import type { Boards } from "./state/boards";
import type { Run, SeatRecord, SourceFile } from "./state/records";

export type StartRequest = ParsedParamsOf<typeof collaborationMethods.start>;

type Pair = Record<Seat, string>;

/** Fills in the agents that the user left open, preferring two different ones. */
export function choosePair(request: StartRequest, available: string[]): Pair {
  const otherThan = (taken: string | undefined) => available.find((name) => name !== taken);
  const initiator = request.initiator.agent ?? otherThan(request.peer.agent);
  const peer = request.peer.agent ?? otherThan(initiator);
  if (initiator === undefined || peer === undefined) {
    const [only] = available;
    throw new BridgeError(
      "agent_unavailable",
      only === undefined
        ? "No agent was found. Install Codex (npm install -g @openai/codex) and Claude Code (npm install -g @anthropic-ai/claude-code), or name your agents in the config. To try the bridge without them, run the demo."
        : `Only ${only} was found. Install a second agent, such as Codex or Claude Code, or pair two sessions of it with --initiator ${only} --peer ${only}.`,
    );
  }
  if (DEMO_AGENTS.some((name) => name === initiator || name === peer)) {
    throw new BridgeError(
      "invalid_input",
      "The scripted workers only know the demo. Run the demo.",
    );
  }
  return { initiator, peer };
}

/** Checks both agents, then stores the run. Nothing is kept, or spent, if either cannot work. */
export async function createRun(
  context: Context,
  boards: Boards,
  request: StartRequest,
  pair: Pair,
  sources: LoadedSource[],
): Promise<string> {
  const code = await checkedCode(context, request);
  const seats = await checkedSeats(context, request, pair);
  const id = context.newId();
  const dir = exportDir(context, id);
  try {
    const files = await saveSources(dir, sources);
    const run = { ...newRun(context, id, request, files), repository: code?.repository ?? null };
    await boards.create(run, (board) => {
      for (const seat of seats) board.add("seats", seat);
      board.setStatus("running");
      if (code) {
        board.add("coding", code);
        board.report(
          "notice",
          null,
          null,
          `Test command (${code.testCommandFrom}): ${code.testCommand}`,
        );
      }
      board.events.push({ type: "phase", phase: run.phase });
    });
  } catch (error) {
    await rm(dir, { recursive: true, force: true });
    throw error;
  }
  return id;
}

/** Throws what `createRun` would, and stores nothing. */
export async function checkRun(context: Context, request: StartRequest, pair: Pair): Promise<void> {
  await checkedCode(context, request);
  await checkedSeats(context, request, pair);
}

async function checkedCode({ config, sandbox }: Context, request: StartRequest) {
  if (request.mode === "collaborative_coding") {
    const code = await planCode(config.current(), request);
    await sandbox.check(repositoryConfig(config.current(), code.repository));
    return code;
  }
  const { repository, base, testCommand, setupCommand } = request;
  if ([repository, base, testCommand, setupCommand].every((given) => given === undefined))
    return null;
  throw new BridgeError(
    "invalid_input",
    "A repository, a base and commands are for coding. Add --mode collaborative_coding, or leave them out.",
  );
}

async function checkedSeats(
  { agents }: Context,
  request: StartRequest,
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
      webSearch: capabilities.webSearch && request.mode === "report",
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
  request: StartRequest,
  sources: SourceFile[],
): Omit<Run, "repository"> {
  const now = context.clock.now();
  const { sessions } = context.config.current();
  const isReport = request.mode === "report";
  const timeMs = isReport
    ? sessions.collaboration_timeout_ms
    : sessions.coding_collaboration_timeout_ms;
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
    requireEvidence: isReport && request.requireEvidence,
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

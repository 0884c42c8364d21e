import { isAbsolute } from "node:path";
import { DEMO_AGENTS } from "../../../agents/agents";
import { DEFAULT_MODE, type Depth, type Mode, type Seat } from "../../../protocol/collaboration";
import type { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import type { ParsedParamsOf } from "../../../protocol/method";
import type { OwnChange } from "../../../repository/snapshots/own-change";
import type { Modes } from "../mode";

export type StartRequest = ParsedParamsOf<typeof collaborationMethods.start> & {
  /** A thread's change to review, as commits in the bridge's repository. No client can give it. */
  change?: OwnChange & { name: string };
};

/** A request with nothing left to default. */
export interface Order extends StartRequest {
  mode: Mode;
  depth: Depth;
  goal: string;
}

export type Pair = Record<Seat, string>;

export function toOrder(modes: Modes, request: StartRequest): Order {
  const { mode = DEFAULT_MODE } = request;
  const goal = request.goal ?? modes[mode].defaultGoal;
  if (goal === undefined)
    throw invalidInput(wording`Say what the agents are to produce, with ${option("goal")}.`);

  const isForeign = (name: keyof StartRequest) =>
    request[name] !== undefined && !modes[mode].ownOptions?.includes(name);
  for (const [other, { ownOptions = [] }] of Object.entries(modes)) {
    const field = ownOptions.find(isForeign);
    if (field === undefined) continue;
    throw invalidInput(
      wording`The mode ${mode} does not take ${option(field, request[field] === false ? "false" : undefined)}. Leave it out, or add ${option("mode", other)}.`,
    );
  }
  if (request.findings !== undefined && request.from === undefined) {
    throw invalidInput(
      wording`To choose among the findings of a review, name that review with ${option("from")}.`,
    );
  }
  if (
    request.repository === undefined &&
    (modes[mode].needsRepository ||
      (request.base ?? request.setupCommand ?? request.buildCommand) !== undefined)
  ) {
    throw invalidInput(wording`This needs a repository: name it with ${option("repository")}.`);
  }
  if (request.repository !== undefined && !isAbsolute(request.repository)) {
    throw invalidInput(
      `The repository "${request.repository}" is not an absolute path. Give the whole path.`,
    );
  }
  const depth = modes[mode].short ? (request.depth ?? defaultDepth(request)) : "thorough";
  return { ...request, mode, depth, goal };
}

function defaultDepth({ from, repository }: StartRequest): Depth {
  if (from !== undefined) return "quick";
  return repository === undefined ? "thorough" : "standard";
}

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
        : wording`Only ${only} was found. Install a second agent, such as Codex or Claude Code, or pair two sessions of it with ${option("initiator.agent", only)} and ${option("peer.agent", only)}.`,
    );
  }
  if (DEMO_AGENTS.some((name) => name === initiator || name === peer)) {
    throw invalidInput("The scripted workers only know the demo. Run the demo.");
  }
  return { initiator, peer };
}

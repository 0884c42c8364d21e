import { isAbsolute } from "node:path";
import { DEMO_AGENTS } from "../../../agents/agents";
import { DEFAULT_MODE, type Mode, type Seat } from "../../../protocol/collaboration";
import type { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError, option, wording, type Wording } from "../../../protocol/errors";
import type { ParsedParamsOf } from "../../../protocol/method";
import type { Modes } from "../mode";

export type StartRequest = ParsedParamsOf<typeof collaborationMethods.start>;

/** A request with nothing left to default. */
export interface Order extends StartRequest {
  mode: Mode;
  goal: string;
}

export type Pair = Record<Seat, string>;

export function toOrder(modes: Modes, request: StartRequest): Order {
  const { mode = DEFAULT_MODE } = request;
  const goal = request.goal ?? modes[mode].defaultGoal;
  if (goal === undefined)
    throw refuse(wording`Say what the agents are to produce, with ${option("goal")}.`);

  for (const [other, { ownOptions = [] }] of Object.entries(modes)) {
    const field = ownOptions.find((name) => request[name] !== undefined);
    if (field === undefined || other === mode) continue;
    throw refuse(
      wording`The mode ${mode} does not take ${option(field, request[field] === false ? "false" : undefined)}. Leave it out, or add ${option("mode", other)}.`,
    );
  }
  if (request.findings !== undefined && request.from === undefined) {
    throw refuse(
      wording`To choose among the findings of a review, name that review with ${option("from")}.`,
    );
  }
  if (
    request.repository === undefined &&
    (modes[mode].needsRepository || request.base !== undefined)
  ) {
    throw refuse(wording`This needs a repository: name it with ${option("repository")}.`);
  }
  if (request.repository !== undefined && !isAbsolute(request.repository)) {
    throw refuse(
      `The repository "${request.repository}" is not an absolute path. Give the whole path.`,
    );
  }
  return { ...request, mode, goal };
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
    throw new BridgeError(
      "invalid_input",
      "The scripted workers only know the demo. Run the demo.",
    );
  }
  return { initiator, peer };
}

export function refuse(message: string | Wording): BridgeError {
  return new BridgeError("invalid_input", message);
}

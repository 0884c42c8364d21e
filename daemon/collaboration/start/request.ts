import { isAbsolute } from "node:path";
import { DEMO_AGENTS } from "../../agents/agents";
import type { Mode, Seat } from "../../protocol/collaboration";
import type { collaborationMethods } from "../../protocol/collaboration-api";
import { BridgeError } from "../../protocol/errors";
import type { ParsedParamsOf } from "../../protocol/method";
import { option } from "../../protocol/option-wording";
import { REVIEW_GOAL } from "../review/findings";

export type StartRequest = ParsedParamsOf<typeof collaborationMethods.start>;

/** A request with nothing left to default. */
export interface Order extends StartRequest {
  mode: Mode;
  goal: string;
}

export type Pair = Record<Seat, string>;

/** The options that only one mode takes. */
const MODE_OPTIONS: { field: keyof StartRequest; onlyIn: Mode }[] = [
  { field: "testCommand", onlyIn: "collaborative_coding" },
  { field: "setupCommand", onlyIn: "collaborative_coding" },
  { field: "uncommitted", onlyIn: "review" },
];

export function toOrder(request: StartRequest): Order {
  const { mode = "report" } = request;
  const goal = request.goal ?? (mode === "review" ? REVIEW_GOAL : undefined);
  const refuse = (message: string) => new BridgeError("invalid_input", message);
  if (goal === undefined)
    throw refuse(`Say what the agents are to produce, with ${option("goal")}.`);

  for (const { field, onlyIn } of MODE_OPTIONS) {
    if (request[field] !== undefined && mode !== onlyIn) {
      throw refuse(
        `The mode ${mode} does not take ${option(field)}. Leave it out, or add ${option("mode", onlyIn)}.`,
      );
    }
  }
  if (request.findings !== undefined && request.from === undefined) {
    throw refuse(
      `To choose among the findings of a review, name that review with ${option("from")}.`,
    );
  }
  if (request.repository === undefined && (mode !== "report" || request.base !== undefined)) {
    throw refuse(`This needs a repository: name it with ${option("repository")}.`);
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
        : `Only ${only} was found. Install a second agent, such as Codex or Claude Code, or pair two sessions of it with ${option("initiator.agent", only)} and ${option("peer.agent", only)}.`,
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

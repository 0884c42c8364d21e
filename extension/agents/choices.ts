import { agentMethods } from "../../daemon/protocol/agents-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { Caller } from "../daemon/link";
import { label } from "../ui/text";

export async function agentNames(daemon: Caller): Promise<string[]> {
  const { agents } = await daemon.call(agentMethods.list, {});
  if (agents.length > 0) return agents.map((agent) => agent.name);
  throw new BridgeError(
    "agent_unavailable",
    "No agent was found. Install Codex, Claude Code or Pi and log in to it. Run Demo needs none.",
  );
}

/** Pairs of two agents first, then each with itself. */
export function pairChoices(names: string[]) {
  const mixed = names.flatMap((first) =>
    names.filter((second) => second !== first).map((second) => pairChoice(first, second)),
  );
  return [...mixed, ...names.map((name) => pairChoice(name, name))];
}

function pairChoice(initiator: string, peer: string) {
  return {
    label: label(`${initiator} + ${peer}`),
    description: label(initiator === peer ? "two separate sessions" : `${initiator} goes first`),
    seats: { initiator: { agent: initiator }, peer: { agent: peer } },
  };
}

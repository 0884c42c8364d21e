import { type Agents, DEMO_AGENTS } from "../../agents/agents";
import { BridgeError, option, wording } from "../../protocol/errors";

export interface Adviser {
  agent: string;
  caveats: string[];
}

/** The agent that was named, or else the first that is not the caller and can be kept read-only. */
export async function chooseAgent(
  agents: Agents,
  { agent: named, caller }: { agent?: string; caller: string },
): Promise<Adviser> {
  if (named !== undefined) return checkedAdviser(agents, named);

  for (const agent of agents.names().filter((name) => !isCaller(agents, name, caller))) {
    const { confined, tools } = (await agents.check(agent)).capabilities;
    if (confined && tools) return { agent, caveats: [] };
  }
  throw new BridgeError(
    "agent_unavailable",
    wording`No other agent was found that can be kept read-only. Install a second one, such as Codex or Claude Code, or choose with ${option("agent")} among: ${agents.names().join(", ") || "none"}.`,
  );
}

async function checkedAdviser(agents: Agents, agent: string): Promise<Adviser> {
  const refusal = (why: string) =>
    new BridgeError("agent_unavailable", `${agent} ${why}. Choose another agent.`);
  if (DEMO_AGENTS.some((name) => name === agent)) throw refusal("only knows the demo");
  const { confined, tools } = (await agents.check(agent)).capabilities;
  if (!tools) throw refusal("cannot use the bridge's tools");
  const unconfined = `${agent} is not confined: it may reach your files and run commands.`;
  return { agent, caveats: confined ? [] : [unconfined] };
}

/** A client's name holds that of its program, as "codex-mcp-client" and "claude-code" do. */
function isCaller(agents: Agents, agent: string, caller: string): boolean {
  const words = caller.toLowerCase().split(/[^a-z0-9]+/);
  return [agent.toLowerCase(), agents.settings(agent).runtime].some((name) => words.includes(name));
}

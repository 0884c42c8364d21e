import type { AgentStatus } from "../../../protocol/agents-api";
import { agentStanding, drainingState, rateLimitState } from "../../../protocol/wording";
import type { Line } from "../output";

export function agentLines(agent: AgentStatus): Line[] {
  const runtime = agent.info ? ` (${agent.info.runtime} ${agent.info.version})` : "";
  return [
    `${agent.name}${runtime}: ${agentStanding(agent)}`,
    ...agent.draining.map((old) => `  generation ${old.generation}: ${drainingState(old)}`),
    ...agent.rateLimits.map((limit) => `  rate limit ${limit.name}: ${rateLimitState(limit)}`),
    ...(agent.problem ? [{ quote: agent.problem }] : []),
  ];
}

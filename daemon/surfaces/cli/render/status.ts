import { excerpt } from "../../../present/plain-text";
import {
  type Cleaned,
  CLEANING_OUTCOMES,
  cleaningInWords,
  keptInWords,
} from "../../../present/upkeep-wording";
import {
  agentStanding,
  dateAndTime,
  drainingState,
  mattermostStanding,
  rateLimitState,
} from "../../../present/wording";
import type { AgentStatus } from "../../../protocol/agents-api";
import type { MattermostStatus } from "../../../protocol/mattermost-api";
import type { Line } from "../output";

export function mattermostLines(status: MattermostStatus): Line[] {
  return [
    `Mattermost at ${status.url}: ${mattermostStanding(status)}`,
    ...(status.reason === null ? [] : [`  ${status.reason}`]),
    ...status.problems.map(({ at, text }) => `  ${dateAndTime(at)} ${text}`),
  ];
}

export function agentLines(agent: AgentStatus): Line[] {
  const runtime = agent.info ? ` (${agent.info.runtime} ${agent.info.version})` : "";
  return [
    `${agent.name}${runtime}: ${agentStanding(agent)}`,
    ...agent.draining.map((old) => `  generation ${old.generation}: ${drainingState(old)}`),
    ...agent.rateLimits.map((limit) => `  rate limit ${limit.name}: ${rateLimitState(limit)}`),
    ...(agent.problem ? [{ quote: agent.problem }] : []),
  ];
}

export function cleaningLines(cleaned: Cleaned): Line[] {
  return [
    ...cleaned.runs.flatMap(({ id, goal, outcome, kept, problem }) => [
      `${CLEANING_OUTCOMES[outcome]} ${id}: ${excerpt(goal, 60)}`,
      ...(cleaned.dryRun ? [] : kept.map((ref) => `  ${keptInWords(ref)}`)),
      ...(problem === null ? [] : [`  ${problem}`]),
    ]),
    cleaningInWords(cleaned),
  ];
}

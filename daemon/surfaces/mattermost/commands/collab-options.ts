import type { Agents } from "../../../agents/agents";
import { didYouMean } from "../../../config/suggest";
import { traitsOf } from "../../../present/modes";
import { RUN_OPTIONS } from "../../../present/options/table";
import { type Mode, modeSchema } from "../../../protocol/collaboration";
import type { ChatRequest } from "./command";
import { agentNamed, paramsIn, required, specsOf, type Values } from "./options";
import { allowedRepository, type RepositoryServices } from "./repository";

const EXAMPLE = "!collab compare SQLite and Postgres";

export function collabOptions(agents: Agents) {
  return {
    ...specsOf(RUN_OPTIONS, agents.names()),
    // These are also read here, and not only passed on.
    goal: String,
    mode: modeNamed,
    repository: String,
    initiator: (name: string) => agentNamed(agents.names(), name),
  };
}

export async function startChoices(
  services: RepositoryServices,
  request: ChatRequest,
  options: Values<ReturnType<typeof collabOptions>>,
  text: string,
  from?: string,
) {
  const { repository } = options;
  const goal = [options.goal, text].join(" ").trim();
  const needsGoal = from === undefined && !traitsOf(options).isReview;
  const owner = options.initiator ?? request.agent ?? "";
  return {
    ...paramsIn(RUN_OPTIONS, options),
    goal: needsGoal ? required(goal, EXAMPLE) : goal || undefined,
    from,
    repository: repository && (await allowedRepository(services, owner, repository)),
  };
}

function modeNamed(written: string): Mode {
  const name = written.toLowerCase().replace(/^coding$/, "collaborative_coding");
  const { data: mode } = modeSchema.safeParse(name);
  if (mode) return mode;
  throw new Error(didYouMean(name, modeSchema.options));
}

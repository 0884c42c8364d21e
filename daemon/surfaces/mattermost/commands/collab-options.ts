import type { Agents } from "../../../agents/agents";
import { didYouMean } from "../../../config/suggest";
import { traitsOf } from "../../../present/modes";
import { findingIds } from "../../../present/options/parsers";
import { RUN_OPTIONS } from "../../../present/options/table";
import { type Mode, modeSchema } from "../../../protocol/collaboration";
import type { Context } from "../context";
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

/** What is taken for an id where a goal's first word could stand too. */
const ID_AMONG_WORDS = /^(?:(?=.*\d)[\da-f]{4,}|[\da-f]{8,})[:,]?$/i;

/** `completedHere` is the run that the thread has ended with, for which `--from` needs no id. */
export function followUpOptions(completedHere: string | undefined) {
  return {
    from: completedHere === undefined ? String : ID_AMONG_WORDS,
    finding: findingIds,
    update: "flag" as const,
  };
}

export function runToFollow(
  { from, finding, update }: Values<ReturnType<typeof followUpOptions>>,
  completedHere: string | undefined,
): string | undefined {
  if (typeof from === "string") return from.replace(/[:,]$/, "");
  return from || finding || update ? completedHere : undefined;
}

/** Naming a run is no way around the rule on repositories. */
export async function requireAllowedRun(context: Context, agent: string, id: string) {
  const run = await context.collaborations.summary({ id });
  if (run.repository !== null) await allowedRepository(context, agent, run.repository);
  return run;
}

import type { Agents } from "../../../agents/agents";
import { didYouMean } from "../../../config/suggest";
import { budgetSchema, modeSchema } from "../../../protocol/collaboration";
import { durationMs, wholeNumber } from "../../cli/parsers";
import type { ChatRequest } from "./command";
import { agentNamed, required, type Values } from "./options";
import { allowedRepository, type RepositoryServices } from "./repository";

export function collabOptions(agents: Agents) {
  const agent = (name: string) => agentNamed(agents.names(), name);
  const { turns, rounds, tokens } = budgetSchema.shape;
  return {
    goal: String,
    mode: modeNamed,
    repository: String,
    base: String,
    "test-command": String,
    "setup-command": String,
    initiator: agent,
    "initiator-model": String,
    "initiator-effort": String,
    peer: agent,
    "peer-model": String,
    "peer-effort": String,
    "no-evidence": "flag",
    "max-turns": wholeNumber(turns),
    "max-rounds": wholeNumber(rounds),
    "max-tokens": wholeNumber(tokens),
    timeout: durationMs,
  } as const;
}

export async function startChoices(
  services: RepositoryServices,
  request: ChatRequest,
  options: Values<ReturnType<typeof collabOptions>>,
  text: string,
) {
  const seat = (name: "initiator" | "peer") => ({
    agent: options[name],
    model: options[`${name}-model`],
    effort: options[`${name}-effort`],
  });
  const budget = Object.entries({
    turns: options["max-turns"],
    rounds: options["max-rounds"],
    tokens: options["max-tokens"],
    timeMs: options.timeout,
  });
  const { repository } = options;
  const owner = options.initiator ?? request.agent ?? "";
  return {
    goal: required([options.goal, text].join(" ").trim(), "!collab compare SQLite and Postgres"),
    mode: options.mode ?? (repository ? "collaborative_coding" : "report"),
    repository: repository && (await allowedRepository(services, owner, repository)),
    base: options.base,
    testCommand: options["test-command"],
    setupCommand: options["setup-command"],
    initiator: seat("initiator"),
    peer: seat("peer"),
    requireEvidence: !options["no-evidence"],
    // An undefined entry would replace the default.
    budget: Object.fromEntries(budget.filter(([, value]) => value !== undefined)),
  };
}

function modeNamed(name: string): string {
  if (modeSchema.safeParse(name).success) return name;
  throw new Error(didYouMean(name, modeSchema.options));
}

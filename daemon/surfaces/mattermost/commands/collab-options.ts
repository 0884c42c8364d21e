import type { Agents } from "../../../agents/agents";
import { didYouMean } from "../../../config/suggest";
import { budgetSchema, modeSchema } from "../../../protocol/collaboration";
import { durationMs, wholeNumber } from "../../cli/parsers";
import type { ChatRequest } from "./command";
import { agentNamed, required, type Values } from "./options";
import { allowedRepository, type RepositoryServices } from "./repository";

const EXAMPLE = "!collab compare SQLite and Postgres";

export function collabOptions(agents: Agents) {
  const agent = (name: string) => agentNamed(agents.names(), name);
  const { turns, rounds, tokens } = budgetSchema.shape;
  return {
    goal: String,
    mode: modeNamed,
    repository: String,
    base: String,
    uncommitted: "flag",
    "no-uncommitted": "flag",
    web: "flag",
    "no-web": "flag",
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
  from?: string,
) {
  const seat = (name: "initiator" | "peer") =>
    given({
      agent: options[name],
      model: options[`${name}-model`],
      effort: options[`${name}-effort`],
    });
  const budget = given({
    turns: options["max-turns"],
    rounds: options["max-rounds"],
    tokens: options["max-tokens"],
    timeMs: options.timeout,
  });
  const { mode, repository } = options;
  const goal = [options.goal, text].join(" ").trim();
  const owner = options.initiator ?? request.agent ?? "";
  return given({
    goal: mode === "review" || from !== undefined ? goal || undefined : required(goal, EXAMPLE),
    mode,
    from,
    repository: repository && (await allowedRepository(services, owner, repository)),
    base: options.base,
    uncommitted: options["no-uncommitted"] ? false : options.uncommitted,
    web: options["no-web"] ? false : options.web,
    testCommand: options["test-command"],
    setupCommand: options["setup-command"],
    initiator: seat("initiator"),
    peer: seat("peer"),
    requireEvidence: !options["no-evidence"],
    budget,
  });
}

/** An undefined entry would replace the default, or what a follow-up inherits. */
function given(choices: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined));
}

function modeNamed(written: string): string {
  const name = written.toLowerCase().replace(/^coding$/, "collaborative_coding");
  if (modeSchema.safeParse(name).success) return name;
  throw new Error(didYouMean(name, modeSchema.options));
}

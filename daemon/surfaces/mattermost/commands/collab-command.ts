import { didYouMean } from "../../../config/suggest";
import { budgetSchema, modeSchema } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import { parseParams } from "../../../protocol/rpc";
import { durationMs, wholeNumber } from "../../cli/parsers";
import type { Context } from "../context";
import type { Talk } from "../inbound/talk";
import type { Follower } from "../runs/follower";
import type { Guidance } from "../runs/guidance";
import type { ChatCommand, ChatRequest } from "./command";
import { readOptions, type Values } from "./options";
import { agentNamed, required } from "./thread-commands";

const CONTROLS = ["pause", "continue", "cancel"] as const;

export function collabCommand(
  context: Context,
  { talk, follower, guidance }: { talk: Talk; follower: Follower; guidance: Guidance },
): ChatCommand {
  async function start(request: ChatRequest): Promise<undefined> {
    const followed = follower.followedIn(request.place?.rootId);
    if (followed?.requestKey === request.key) return;
    if (followed) {
      const advice = "End it with `!collab cancel`, or start the new one in another thread.";
      throw new BridgeError("conflict", `This thread already follows a collaboration. ${advice}`);
    }
    const { options, text } = readOptions(request.args, collabOptions(context.agents));
    const choices = startChoices(options, text);
    const place = await talk.join(request);
    const run = await request.withFiles(async (sources) => {
      const start = { ...choices, sources, idempotencyKey: request.key };
      return context.collaborations.start(parseParams(collaborationMethods.start, start));
    });
    await context.store.write(() => follower.follow(run, place, request.key));
  }

  return {
    name: "collab",
    usage: "[OPTIONS] GOAL",
    summary:
      "Give two agents a goal, with attached files as sources. Options: `--repository` (to change code), `--initiator`, " +
      "`--peer`, `--max-turns`, `--timeout`, `--no-evidence` and others of `agent-bridge new`. In its thread " +
      "a reply guides it; also `!collab pause`, `continue`, `cancel` and `decide ITEM TEXT`.",
    repeatable: true,
    async run(request) {
      const word = request.args.toLowerCase().replace(/\.$/, "");
      const control = CONTROLS.find((name) => name === word);
      if (control) return guidance.control(request, control);
      if (word === "status") {
        return (await guidance.standingIn(request.place?.rootId)) ?? "No collaboration runs here.";
      }
      const [, item, text = ""] =
        /^decide(?:\s+([a-z]\d+)\b:?\s*([^]*)|$)/i.exec(request.args) ?? [];
      if (item === undefined && word !== "decide") return start(request);
      return guidance.decide(request, item ?? "", required(text, "!collab decide Q1 use Postgres"));
    },
  };
}

export function collabOptions(agents: Context["agents"]) {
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

export function startChoices(options: Values<ReturnType<typeof collabOptions>>, text: string) {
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
    repository: repository && (await allowedRepository(context, owner, repository)),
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

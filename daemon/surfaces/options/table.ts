// Every option of a run and of a routine. MCP and the editor use the parameters that they set.
import { resolve } from "node:path";
import { messageOf } from "../../host/errors";
import { budgetSchema, modeSchema } from "../../protocol/collaboration";
import { BridgeError, spellOut } from "../../protocol/errors";
import { type OptionRow, row } from "./option";
import {
  durationMs,
  findingIds,
  missedRule,
  namedCheck,
  routineAccess,
  wholeNumber,
} from "./parsers";

const { turns, rounds, tokens } = budgetSchema.shape;

export const TASK_OPTIONS = [
  row("--goal <text>", "goal", "what the two agents are to produce; optional for a review"),
  row("--mode <mode>", "mode", "what kind of result (default: report)", {
    choices: modeSchema.options,
  }),
  row(
    "--no-evidence",
    "requireEvidence",
    "do not require citations that the other agent has checked",
  ),
];

/** In chat, attachments take their place. */
export const SOURCE_OPTIONS = [
  row("--source <file>", "sources", "a file for the agents to read (repeatable)", {
    parse: (file) => [resolve(file)],
  }),
];

export const FOLLOW_UP_OPTIONS = [
  row("--from <id>", "from", "follow up a completed run; from a review, fix its findings"),
  row("--finding <id>", "findings", "with --from a review: fix only these, such as P1,P3", {
    parse: findingIds,
  }),
];

export const WEB_OPTIONS = [
  row(
    "--web",
    "web",
    "allow the web, although the work has a repository or is a routine with files",
  ),
  row("--no-web", "web", "allow no web research"),
];

export const COMMAND_OPTIONS = [
  row("--test-command <command>", "testCommand", "runs the tests, without the network"),
  row(
    "--setup-command <command>",
    "setupCommand",
    'installs dependencies, with the network; "" for none',
  ),
  row(
    "--build-command <command>",
    "buildCommand",
    "builds the sources before the tests, without the network",
  ),
  row(
    "--check <name=command>",
    "checks",
    'another command that must pass, such as "lint=npm run lint" (repeatable); "lint=" for none',
    { parse: (written) => [namedCheck(written)], collect: Object.fromEntries },
  ),
];

export const REPOSITORY_OPTIONS = [
  row(
    "--repository <dir>",
    "repository",
    "the Git checkout to change, review or report on (default for a review: here)",
  ),
  row(
    "--base <ref>",
    "base",
    "the commit to start from or to read; for a review, where the branch starts",
  ),
  row(
    "--uncommitted",
    "uncommitted",
    "review uncommitted changes (default: if there are any, and no --base)",
  ),
  row("--no-uncommitted", "uncommitted", "review only what is committed"),
  ...COMMAND_OPTIONS,
];

export const SEAT_OPTIONS = [
  row("--initiator <agent>", "initiator.agent", "the agent that goes first"),
  row(
    "--initiator-model <model>",
    "initiator.model",
    "its model, instead of the one it is set up with",
  ),
  row("--initiator-effort <effort>", "initiator.effort", "its reasoning effort"),
  row(
    "--peer <agent>",
    "peer.agent",
    "the other agent, which may be a second session of the same one",
  ),
  row("--peer-model <model>", "peer.model", "its model, instead of the one it is set up with"),
  row("--peer-effort <effort>", "peer.effort", "its reasoning effort"),
];

export const BUDGET_OPTIONS = [
  row("--max-turns <n>", "budget.turns", "turns of both agents", { parse: wholeNumber(turns) }),
  row("--max-rounds <n>", "budget.rounds", "review rounds", { parse: wholeNumber(rounds) }),
  row("--max-tokens <n>", "budget.tokens", "uncached input and output of both agents", {
    parse: wholeNumber(tokens),
  }),
];

export const TIMEOUT = row(
  "--timeout <duration>",
  "budget.timeMs",
  "working time, such as 30m or 1h30m",
  { parse: durationMs },
);

/** Those that only a pair takes, whether it is started now or by a routine. */
export const PAIR_OPTIONS = [
  ...TASK_OPTIONS,
  ...REPOSITORY_OPTIONS,
  ...SEAT_OPTIONS,
  ...BUDGET_OPTIONS,
];
export const RUN_OPTIONS = [...PAIR_OPTIONS, ...WEB_OPTIONS, TIMEOUT];

export const SCHEDULE_OPTIONS = [
  row("--every <duration>", "schedule.everyMs", "an interval from now, such as 2h; at least 1m", {
    parse: durationMs,
  }),
  row("--cron <pattern>", "schedule.cron", 'five fields within quotes, such as "0 9 * * 1-5"'),
  row("--at <time>", "schedule.at", 'once, such as "2027-01-05 09:00"'),
  row("--tz <zone>", "schedule.timeZone", "such as America/New_York (default: this machine's)"),
  row("--missed <rule>", "missed", "after sleep or downtime: run-once (the default) or skip", {
    parse: missedRule,
  }),
];

/** Those that only a routine of one agent takes. */
export const ONE_AGENT_OPTIONS = [
  row("--agent <agent>", "agent", "default: the first"),
  row("--model <model>", "model", "instead of the one it is set up with"),
  row("--cwd <dir>", "cwd", "inside the agent's workdir or roots (default: its workdir)"),
  row("--ref <ref>", "ref", "work in a throwaway checkout of this branch, tag or commit of --cwd"),
  row(
    "--access <level>",
    "access",
    "read-only (the default), or write or full if the agent has it",
    { parse: routineAccess },
  ),
  row("--quiet", "quiet", "send nothing when there is nothing to report"),
];

export const AGENT_TASK_OPTIONS = [
  ...ONE_AGENT_OPTIONS,
  ...WEB_OPTIONS,
  { ...TIMEOUT, param: "timeoutMs" },
];

/** What is wrong, if a routine was given an option of the other kind of task. */
export function strayOption(
  goal: unknown,
  pairOnly: OptionRow[],
  isGiven: (row: OptionRow) => boolean,
) {
  const stray = (goal === undefined ? pairOnly : ONE_AGENT_OPTIONS).find(isGiven);
  const kind = goal === undefined ? "a collaboration, with --goal" : "one agent, without --goal";
  return stray && `--${stray.flag} is for ${kind}.`;
}

/** Of `adopt` and `clean`, which errors name too. */
const OTHER_FLAGS = [
  { flag: "unapproved", param: "allowUnapproved" },
  { flag: "with-uncommitted", param: "withUncommitted" },
  { flag: "older-than", param: "olderThanMs" },
];

export function messageWithFlags(error: unknown): string {
  if (!(error instanceof BridgeError) || !error.wording) return messageOf(error);
  const rows = [...RUN_OPTIONS, ...FOLLOW_UP_OPTIONS, ...OTHER_FLAGS];
  return spellOut(error.wording, ({ option, value }) => {
    const flag = `--${rows.find(({ param }) => param === option)?.flag ?? option}`;
    if (value === "false") return flag.replace(/^--(no-)?/, "--no-");
    return value === undefined ? flag : `${flag} ${value}`;
  });
}

// Every option of a run, a routine and a control, for the CLI, chat, MCP and the editor.
import * as z from "zod";
import { budgetSchema, depthSchema, modeSchema } from "../../protocol/collaboration";
import { option, wording } from "../../protocol/errors";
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
  row(
    "--goal <text>",
    "goal",
    "what the two agents are to produce; optional for a review and for fixing its findings",
  ),
  row(
    "--mode <mode>",
    "mode",
    wording`what kind of result (default: report, or what follows from ${option("from")})`,
    {
      choices: modeSchema.options,
    },
  ),
  row(
    "--depth <depth>",
    "depth",
    "2, 4 or about 10 turns (default: quick for a follow-up, standard with a repository, otherwise thorough)",
    { choices: depthSchema.options },
  ),
  row(
    "--no-evidence",
    "requireEvidence",
    "do not require citations that the other agent has checked",
  ),
];

/** In chat, attachments take their place. */
export const SOURCE_OPTIONS = [
  row(
    "--source <path>",
    "sources",
    "a text, PDF or Word file, an image or a folder for the agents",
    {
      hint: "repeatable",
      parse: (file) => [file],
    },
  ),
];

export const FOLLOW_UP_OPTIONS = [
  row("--from <id>", "from", "follow up a completed run; from a review, fix its findings"),
  row(
    "--finding <id>",
    "findings",
    wording`with ${option("from")} a review: fix only these (default: those that both stand behind)`,
    {
      hint: "such as P1,P3",
      parse: findingIds,
    },
  ),
  row(
    "--update",
    "update",
    wording`with ${option("from")} a coding run: bring its change up to date with your checkout`,
    { label: "Bring Up to Date" },
  ),
];

export const WEB_OPTIONS = [
  row(
    "--web",
    "web",
    "allow the web, although the work has a repository or is a routine with files",
    { label: "Web Access" },
  ),
  row("--no-web", "web", "allow no web research"),
];

export const COMMAND_OPTIONS = [
  row("--test-command <command>", "testCommand", "runs the tests, without the network"),
  row(
    "--setup-command <command>",
    "setupCommand",
    "installs dependencies, with the network; empty for none",
    { label: "Set-up Command" },
  ),
  row(
    "--build-command <command>",
    "buildCommand",
    "builds the sources before the tests, without the network",
  ),
  row(
    "--check <name=command>",
    "checks",
    "another command that must pass, by name; an empty one removes that check",
    {
      hint: 'repeatable, such as "lint=npm run lint" or "lint="',
      parse: (written) => [namedCheck(written)],
      collect: Object.fromEntries,
    },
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
    "the commit to read, or to start from (default: the checkout as it is); for a review, where the branch starts",
  ),
  row(
    "--uncommitted",
    "uncommitted",
    wording`review only uncommitted changes or, with ${option("base")}, those too (default: commits and those)`,
  ),
  row("--no-uncommitted", "uncommitted", "review only what is committed"),
  row("--staged", "staged", "review only the staged changes"),
  row("--commit <ref>", "commit", "review this one commit"),
  row("--range <range>", "range", "review what B adds to A, given as A..B"),
  row("--head <ref>", "head", "review another branch, with no checkout", { label: "Branch" }),
  row("--pr <number>", "prNumber", "fetch and review this pull or merge request", {
    label: "Pull Request",
    parse: wholeNumber(z.int().min(1)),
  }),
  row("--fresh", "fresh", "in a review, read again what earlier reviews have read"),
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

export const TIMEOUT = row("--timeout <duration>", "budget.timeMs", "working time", {
  hint: "such as 30m or 1h30m",
  parse: durationMs,
});

/** Those that only a pair takes, whether it is started now or by a routine. */
export const PAIR_OPTIONS = [
  ...TASK_OPTIONS,
  ...REPOSITORY_OPTIONS,
  ...SEAT_OPTIONS,
  ...BUDGET_OPTIONS,
];
export const RUN_OPTIONS = [...PAIR_OPTIONS, ...WEB_OPTIONS, TIMEOUT];

/** Git says what a hook reviews, which leaves these. */
export const HOOK_OPTIONS = [
  ...TASK_OPTIONS.filter(({ param }) => ["goal", "depth"].includes(param)),
  ...SEAT_OPTIONS,
  ...BUDGET_OPTIONS,
  TIMEOUT,
];

export const SCHEDULE_OPTIONS = [
  row("--when <words>", "schedule.when", 'such as "weekdays at 9am" or "tomorrow 14:00"', {
    label: "Schedule",
  }),
  row("--every <interval>", "schedule.every", "such as 2h, 1h 30m or 1d at 9am; at least 1m"),
  row("--cron <pattern>", "schedule.cron", 'five fields within quotes, such as "0 9 * * 1-5"'),
  row("--at <time>", "schedule.at", 'once, such as "friday 5pm" or "2027-01-05 09:00"'),
  row("--tz <zone>", "schedule.timeZone", "such as America/New_York (default: this machine's)"),
  row("--missed <rule>", "missed", "after sleep or downtime: run-once (the default) or skip", {
    parse: missedRule,
  }),
];

export const DESTINATION = row(
  "--to <where>",
  "destination",
  "a Mattermost channel or @user for its results",
  { label: "Destination", hint: "default: the history alone" },
);

/** They take back what a routine was given. */
export const EDIT_OPTIONS = [
  row("--local", "local", "keep its results in the history alone", { conflicts: ["to"] }),
  row("--unset <option>", "unset", "go back to the default of an option, such as model or quiet", {
    hint: "repeatable",
    parse: (flag) => [flag.replace(/^--/, "")],
  }),
];

/** Those that only a routine of one agent takes. */
export const ONE_AGENT_OPTIONS = [
  row("--agent <agent>", "agent", "default: the first"),
  row("--model <model>", "model", "instead of the one it is set up with"),
  row("--cwd <dir>", "cwd", "inside the agent's workdir or roots (default: its workdir)", {
    label: "Folder",
  }),
  row(
    "--ref <ref>",
    "ref",
    wording`work in a throwaway checkout of this branch, tag or commit of ${option("cwd")}`,
    { label: "Branch or Tag" },
  ),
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

export const SAVE = row("--save", "save", "also write them into the config, for later runs");

/** Those of `adopt` that leave the checkout alone, and so are also offered in chat. */
export const NEW_BRANCH_OPTIONS = [
  row("--branch <name>", "branch", "the new branch (default: agent-bridge/ID)"),
  row(
    "--with-uncommitted",
    "withUncommitted",
    "put your uncommitted work on the new branch too, as a commit of its own",
    { conflicts: ["merge", "patch", "apply", "conflicts"] },
  ),
  row("--message <text>", "message", "the commit message (default: the one that was approved)", {
    label: "Commit Message",
  }),
  row("--no-verify", "hooks", "do not run your commit hooks", { label: "Skip Hooks" }),
  row("--untested", "untested", "commit it without testing it on your present files", {
    label: "Skip Tests",
  }),
];

export const ADOPT_OPTIONS = [
  ...NEW_BRANCH_OPTIONS,
  row("--merge", "as", "commit it to your current branch, after testing it there", {
    conflicts: ["branch"],
    collect: () => "merge",
  }),
  row("--patch <file>", "file", "write a patch", { conflicts: ["branch", "merge", "message"] }),
  row("--apply", "as", "change your working files, with no commit", {
    conflicts: ["branch", "merge", "patch", "message"],
    collect: () => "apply",
  }),
  row("--conflicts", "leaveConflicts", "apply it, and leave any conflict for your merge tool", {
    conflicts: ["branch", "merge", "patch", "message"],
    label: "Leave Conflicts",
  }),
  row("--pr", "pullRequest", "push the new branch, and open a pull request with gh or glab", {
    conflicts: ["merge", "patch", "apply", "conflicts"],
    label: "Pull Request",
  }),
  row("--undo", "undo", "take back the latest adoption of this run", {
    conflicts: ["branch", "with-uncommitted", "merge", "patch", "apply", "conflicts", "pr"],
  }),
  row(
    "--unapproved",
    "allowUnapproved",
    "take the change although both agents have not approved it",
  ),
];

export const CLEAN_OPTIONS = [
  row("--adopted", "adopted", "only runs whose change you have adopted"),
  row(
    "--older-than <duration>",
    "olderThanMs",
    "only runs that ended, or were adopted, so long ago",
    { parse: durationMs },
  ),
  row("--dry-run", "dryRun", "say what would happen, and remove nothing"),
];

export const START_OPTIONS = [...RUN_OPTIONS, ...FOLLOW_UP_OPTIONS, ...SOURCE_OPTIONS];

export const ALL_OPTIONS = [
  ...START_OPTIONS,
  ...SCHEDULE_OPTIONS,
  DESTINATION,
  ...ONE_AGENT_OPTIONS,
  SAVE,
  ...ADOPT_OPTIONS,
  ...CLEAN_OPTIONS,
];

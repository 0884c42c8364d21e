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
    "the task for the two agents; optional for a review, or when fixing its findings",
  ),
  row(
    "--mode <mode>",
    "mode",
    wording`the kind of result (default: report; with ${option("from")}, it depends on the earlier run)`,
    {
      choices: modeSchema.options,
    },
  ),
  row(
    "--depth <depth>",
    "depth",
    "how much work they do: quick takes 2 turns, standard 4 and thorough about 10 (default: quick for a follow-up, standard with a repository, otherwise thorough)",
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
  row(
    "--from <id>",
    "from",
    "build on the result of a completed run; if that was a review, fix its findings",
  ),
  row(
    "--finding <id>",
    "findings",
    wording`fix only these findings of the review named by ${option("from")} (default: all that both agents agree on)`,
    {
      hint: "such as P1,P3",
      parse: findingIds,
    },
  ),
  row(
    "--update",
    "update",
    wording`bring the change named by ${option("from")} up to date with your checkout`,
    { label: "Bring Up to Date" },
  ),
];

export const WEB_OPTIONS = [
  row(
    "--web",
    "web",
    "allow web access, which is off by default with a repository and in a routine with files",
    { label: "Web Access" },
  ),
  row("--no-web", "web", "turn off web access"),
];

export const COMMAND_OPTIONS = [
  row(
    "--test-command <command>",
    "testCommand",
    "the command that runs your tests; it has no network",
  ),
  row(
    "--setup-command <command>",
    "setupCommand",
    'the command that installs dependencies; it has the network. Give "" for none',
    { label: "Set-up Command" },
  ),
  row(
    "--build-command <command>",
    "buildCommand",
    "the command that builds your project before the tests; it has no network",
  ),
  row(
    "--check <name=command>",
    "checks",
    "a further named command that must pass; leave the command empty to remove that check",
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
    "the Git checkout to change, review or report on (default for a review: the current folder)",
  ),
  row(
    "--base <ref>",
    "base",
    "the commit to start from (default: your checkout, with uncommitted work); in a review, the branch or commit to compare with",
  ),
  row(
    "--uncommitted",
    "uncommitted",
    wording`review only uncommitted changes; with ${option("base")}, review them as well as the commits`,
  ),
  row("--no-uncommitted", "uncommitted", "review only what is committed"),
  row("--staged", "staged", "review only the staged changes"),
  row("--commit <ref>", "commit", "review this one commit"),
  row("--range <range>", "range", "review what B adds to A, given as A..B"),
  row("--head <ref>", "head", "review another branch without checking it out", { label: "Branch" }),
  row("--pr <number>", "prNumber", "fetch and review this pull or merge request", {
    label: "Pull Request",
    parse: wholeNumber(z.int().min(1)),
  }),
  row("--fresh", "fresh", "review everything, including what earlier reviews have already read"),
  ...COMMAND_OPTIONS,
];

export const SEAT_OPTIONS = [
  row(
    "--initiator <agent>",
    "initiator.agent",
    "the agent that writes the result (default: the first in your config)",
  ),
  row(
    "--initiator-model <model>",
    "initiator.model",
    "the writing agent's model (default: its usual one)",
  ),
  row("--initiator-effort <effort>", "initiator.effort", "the writing agent's reasoning effort"),
  row(
    "--peer <agent>",
    "peer.agent",
    "the agent that challenges it; name the same agent to use a second session of it",
  ),
  row(
    "--peer-model <model>",
    "peer.model",
    "the challenging agent's model (default: its usual one)",
  ),
  row("--peer-effort <effort>", "peer.effort", "the challenging agent's reasoning effort"),
];

export const BUDGET_OPTIONS = [
  row("--max-turns <n>", "budget.turns", "the most turns that both agents may take together", {
    parse: wholeNumber(turns),
  }),
  row("--max-rounds <n>", "budget.rounds", "the most rounds of review", {
    parse: wholeNumber(rounds),
  }),
  row(
    "--max-tokens <n>",
    "budget.tokens",
    "the most tokens that both agents may use, not counting cached input",
    {
      parse: wholeNumber(tokens),
    },
  ),
];

export const TIMEOUT = row(
  "--timeout <duration>",
  "budget.timeMs",
  "the longest that the work may take",
  {
    hint: "such as 30m or 1h30m",
    parse: durationMs,
  },
);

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
  row(
    "--tz <zone>",
    "schedule.timeZone",
    "the time zone, such as America/New_York (default: this machine's)",
  ),
  row(
    "--missed <rule>",
    "missed",
    "what to do about runs missed during sleep or downtime: run-once (the default) or skip",
    {
      parse: missedRule,
    },
  ),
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
  row("--agent <agent>", "agent", "the agent to run (default: the first in your config)"),
  row("--model <model>", "model", "the model to use (default: the agent's usual one)"),
  row(
    "--cwd <dir>",
    "cwd",
    "the folder to work in, inside the agent's `workdir` or `roots` (default: its `workdir`)",
    {
      label: "Folder",
    },
  ),
  row(
    "--ref <ref>",
    "ref",
    wording`work in a throwaway checkout of this branch, tag or commit of ${option("cwd")}`,
    { label: "Branch or Tag" },
  ),
  row(
    "--access <level>",
    "access",
    "what the agent may do: read-only (the default), write or full, if its config allows that",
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
  isPair: boolean,
  pairOnly: OptionRow[],
  isGiven: (row: OptionRow) => boolean,
) {
  const stray = (isPair ? ONE_AGENT_OPTIONS : pairOnly).find(isGiven);
  const kind = isPair ? "one agent, without --goal" : "a collaboration, with --goal";
  return stray && `--${stray.flag} is for ${kind}.`;
}

export const SAVE = row("--save", "save", "also save these commands in the config, for later runs");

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
  row("--untested", "untested", "do not run the tests again, even if your branch has changed", {
    label: "Skip Tests",
  }),
];

export const ADOPT_OPTIONS = [
  ...NEW_BRANCH_OPTIONS,
  row("--merge", "as", "commit it to your current branch, after testing it there", {
    conflicts: ["branch"],
    collect: () => "merge",
  }),
  row("--patch <file>", "file", "write the change to a patch file", {
    conflicts: ["branch", "merge", "message"],
  }),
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
    "take the change even though it lacks the approval of both agents",
  ),
];

export const CLEAN_OPTIONS = [
  row("--adopted", "adopted", "only runs whose change you have adopted"),
  row(
    "--older-than <duration>",
    "olderThanMs",
    "only runs that ended, or were adopted, at least this long ago, such as 30d",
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

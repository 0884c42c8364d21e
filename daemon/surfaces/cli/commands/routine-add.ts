import { homedir } from "node:os";
import { text as readAll } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { BridgeError } from "../../../protocol/errors";
import type { ParamsOf } from "../../../protocol/method";
import { resolveUserPath } from "../../../protocol/paths";
import type { MissedRule } from "../../../protocol/routine";
import { routineMethods } from "../../../protocol/routine-api";
import { addCommand, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { durationMs, missedRule, routineAccess, routineName, userText } from "../parsers";
import { routineLines } from "../render/routine";
import { type NewOptions, startRequest } from "./run";

/** The options of `new` that a routine leaves out, or has in its own words. */
const NOT_FROM_NEW = [
  "json",
  "goal",
  "watch",
  "idempotencyKey",
  "timeout",
  "failOn",
  "from",
  "finding",
];
const AGENT_ONLY = ["agent", "model", "cwd", "ref", "access", "quiet"];

interface AddOptions extends Omit<NewOptions, "goal"> {
  every?: number;
  cron?: string;
  at?: string;
  tz?: string;
  missed?: MissedRule;
  to?: string;
  agent?: string;
  model?: string;
  cwd?: string;
  ref?: string;
  access?: ReturnType<typeof routineAccess>;
  quiet?: boolean;
  goal?: string;
}

type TaskRequest = ParamsOf<typeof routineMethods.add>["task"];

export function addRoutineAddCommand(group: Command, optionsOfNew: readonly Option[]): void {
  const command = addCommand(
    group,
    "add",
    "Run an agent's prompt, or a collaboration's goal, on a schedule.",
    [
      'routine add triage --cron "0 9 * * 1-5" --cwd ~/code/shop --to dev "Sum up the new TODOs"',
      'routine add nightly --every 1d --cwd ~/code/shop --ref origin/main "What changed today?"',
      'routine add disk --every 2h --quiet "Is any disk more than 90% full?"',
      'routine add review --at "2027-01-05 09:00" --tz Europe/Berlin --goal "Review our backups"',
    ],
  )
    .argument("<name>", "one word, such as morning-triage", routineName)
    .argument("[prompt...]", "what one agent is to do, or - to read it from standard input")
    .option("--to <where>", "a Mattermost channel or @user (default: the history alone)")
    .option("--timeout <duration>", "for each run (default: 30m, or that of `new`)", durationMs)
    .optionsGroup("When (one of the first three):")
    .option("--every <duration>", "an interval from now, such as 2h; at least 1m", durationMs)
    .option("--cron <pattern>", 'five fields within quotes, such as "0 9 * * 1-5"')
    .option("--at <time>", 'once, such as "2027-01-05 09:00"')
    .option("--tz <zone>", "such as America/New_York (default: this machine's)")
    .option(
      "--missed <rule>",
      "after sleep or downtime: run-once (the default) or skip",
      missedRule,
    )
    .optionsGroup("One agent, with a prompt:")
    .option("--agent <agent>", "default: the first")
    .option("--model <model>", "instead of the one it is set up with")
    .option("--cwd <dir>", "inside the agent's workdir or roots (default: its workdir)")
    .option("--ref <ref>", "work in a throwaway checkout of this branch, tag or commit of --cwd")
    .option(
      "--access <level>",
      "read-only (the default), or write if the agent has it",
      routineAccess,
    )
    .option("--quiet", "send nothing when there is nothing to report")
    .optionsGroup("A collaboration, with the options of `new`:")
    .addOption(new Option("--goal <text>", "what two agents are to produce").conflicts(AGENT_ONLY));

  const shared = optionsOfNew.filter((option) => !NOT_FROM_NEW.includes(option.attributeName()));
  for (const option of shared) command.addOption(option);

  command.action(async (name: string, words: string[], options: AddOptions) => {
    const stray = shared.find(
      (option) => command.getOptionValueSource(option.attributeName()) === "cli",
    );
    if (stray && options.goal === undefined) {
      command.error(`${stray.long ?? ""} is for a collaboration. Give --goal, or leave it out.`);
    }
    const { every: everyMs, cron, at, tz, missed, to: destination } = options;
    const timeZone = tz ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
    const schedule = { everyMs, cron, at, timeZone };
    const task = await taskOf(words.join(" "), options);
    const added = await callDaemon(routineMethods.add, {
      name,
      schedule,
      task,
      missed,
      destination,
    });
    outputFor(options).report(added, routineLines(added));
  });
}

async function taskOf(typed: string, options: AddOptions): Promise<TaskRequest> {
  const { goal, agent, model, cwd, ref, access, quiet, timeout } = options;
  if ((goal === undefined) === (typed === "")) {
    throw new BridgeError(
      "invalid_input",
      "Give either a prompt for one agent, after the name, or --goal for a collaboration. " +
        "A value with spaces, such as a schedule, goes within quotes.",
    );
  }
  if (goal !== undefined) return { kind: "collaboration", ...startRequest({ ...options, goal }) };
  return {
    kind: "agent",
    prompt: userText("prompt", typed === "-" ? await readAll(process.stdin) : typed),
    cwd: cwd === undefined ? undefined : resolveUserPath(cwd, homedir(), process.cwd()),
    timeoutMs: timeout,
    ...{ agent, model, ref, access, quiet },
  };
}

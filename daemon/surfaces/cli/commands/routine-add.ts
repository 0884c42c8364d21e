import type { Command } from "commander";
import { routineName, userText } from "../../../present/options/parsers";
import {
  AGENT_TASK_OPTIONS,
  DESTINATION,
  ONE_AGENT_OPTIONS,
  PAIR_OPTIONS,
  SCHEDULE_OPTIONS,
  SOURCE_OPTIONS,
  strayOption,
  TIMEOUT,
  WEB_OPTIONS,
} from "../../../present/options/table";
import { invalidInput } from "../../../protocol/errors";
import type { ParamsOf } from "../../../protocol/method";
import { routineMethods } from "../../../protocol/routine-api";
import { addCommand, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { goalFileOption, goalOf } from "../goal";
import { absolutePath, addOptions, argument, givenParams, isGiven } from "../options";
import { routineLines } from "../render/routine";
import { typedOrPiped } from "../text-input";
import { type NewOptions, startRequest } from "./run";

const PAIR_ONLY = [...PAIR_OPTIONS, ...SOURCE_OPTIONS];

interface AddOptions extends NewOptions {
  cwd?: string;
}

type TaskRequest = ParamsOf<typeof routineMethods.add>["task"];

export function addRoutineAddCommand(group: Command): void {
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
    .argument("<name>", "one word, such as morning-triage", argument(routineName))
    .argument("[prompt...]", "what one agent is to do, or - to read it from standard input");
  addOptions(command, [DESTINATION, TIMEOUT, ...WEB_OPTIONS]);
  addOptions(command, SCHEDULE_OPTIONS, "When (one of the first three):");
  addOptions(command, ONE_AGENT_OPTIONS, "One agent, with a prompt:");
  addOptions(command, PAIR_ONLY, "A collaboration, with --goal and the options of `new`:");
  command.addOption(goalFileOption());

  command.action(async (name: string, words: string[], given: AddOptions) => {
    const options = { ...given, goal: await goalOf(given) };
    const stray = strayOption(options.goal, PAIR_ONLY, (row) => isGiven(command, row));
    if (stray) command.error(stray);
    const { schedule, ...rules } = givenParams([...SCHEDULE_OPTIONS, DESTINATION], options);
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    const task = await taskOf(words.join(" "), options);
    const added = await callDaemon(routineMethods.add, {
      name,
      schedule: { timeZone, ...(schedule as object) },
      task,
      ...rules,
    });
    outputFor(options).report(added, routineLines(added));
  });
}

async function taskOf(typed: string, options: AddOptions): Promise<TaskRequest> {
  const { goal, cwd } = options;
  if ((goal === undefined) === (typed === "")) {
    throw invalidInput(
      "Give either a prompt for one agent, after the name, or --goal for a collaboration. " +
        "A value with spaces, such as a schedule, goes within quotes.",
    );
  }
  if (goal !== undefined) return { kind: "collaboration", ...startRequest(options) };
  return {
    ...givenParams(AGENT_TASK_OPTIONS, options),
    kind: "agent",
    prompt: userText("prompt", await typedOrPiped(typed)),
    cwd: cwd === undefined ? undefined : absolutePath(cwd),
  };
}

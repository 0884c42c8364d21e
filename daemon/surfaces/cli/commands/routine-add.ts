import type { Command } from "commander";
import { traitsOf } from "../../../present/modes";
import { routineName, userText } from "../../../present/options/parsers";
import { editOf } from "../../../present/options/routine-edit";
import { continueSchedule } from "../../../present/options/schedule-text";
import {
  AGENT_TASK_OPTIONS,
  DESTINATION,
  EDIT_OPTIONS,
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
import type { Task } from "../../../protocol/routine";
import { routineMethods, type ScheduleRequest } from "../../../protocol/routine-api";
import { addCommand, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { goalFileOption, goalOf, typedOrPiped } from "../text-input";
import { absolutePath, addOptions, argument, givenParams, isGiven } from "../options";
import { routineLines } from "../render/routine";
import { type NewOptions, startRequest } from "./run";

const PAIR_ONLY = [...PAIR_OPTIONS, ...SOURCE_OPTIONS];

interface AddOptions extends NewOptions {
  cwd?: string;
}

type TaskRequest = ParamsOf<typeof routineMethods.add>["task"];

export function addRoutineAddCommand(group: Command): void {
  const command = withRoutineOptions(
    addCommand(group, "add", "Run an agent's prompt, or a collaboration's goal, on a schedule.", [
      'routine add triage --when "weekdays at 9am" --cwd ~/code/shop --to dev "Sum up the new TODOs"',
      'routine add nightly --every 1d at 11pm --cwd ~/code/shop --ref origin/main "What changed today?"',
      'routine add disk --every 2h --quiet "Is any disk more than 90% full?"',
      'routine add audit --at "tomorrow 14:00" --tz Europe/Berlin --goal "Review our backups"',
      'routine add review --when "daily at 18:00" --mode review',
    ]),
  );
  command.action(async (name: string, words: string[], given: AddOptions) => {
    const options = { ...given, goal: await goalOf(given) };
    const { schedule, rules, prompt } = timingOf(words, options);
    const isPair = options.goal !== undefined || traitsOf(options).isReview;
    refuseStrayOption(command, isPair);
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    const task = await taskOf(prompt, options, isPair);
    const request = { name, schedule: { timeZone, ...schedule }, task, ...rules };
    const added = await callDaemon(routineMethods.add, request);
    outputFor(options).report(added, routineLines(added));
  });
}

export function addRoutineEditCommand(group: Command): void {
  const command = withRoutineOptions(
    addCommand(group, "edit", "Change a routine. What you do not give stays as it is.", [
      'routine edit triage --when "mondays at 8:30"',
      'routine edit triage --agent claude "Sum up the new TODOs and FIXMEs"',
    ]),
  );
  addOptions(command, EDIT_OPTIONS, "Only when editing:");
  command.action(async (name: string, words: string[], given: AddOptions) => {
    // Commander gives an option such as --no-evidence a default, which is no change.
    const typed = Object.entries(given).filter(
      ([key]) => command.getOptionValueSource(key) === "cli",
    );
    const options = { ...(Object.fromEntries(typed) as AddOptions), goal: await goalOf(given) };
    const { schedule, rules, prompt } = timingOf(words, options);
    const { task } = await callDaemon(routineMethods.get, { name });
    refuseStrayOption(command, task.kind === "collaboration");
    const changes = await changesOf(task, prompt, options);
    const edit = editOf(
      task,
      { schedule, ...rules, ...givenParams(EDIT_OPTIONS, options) },
      changes,
    );
    const edited = await callDaemon(routineMethods.edit, { name, ...edit });
    outputFor(options).report(edited, routineLines(edited));
  });
}

function withRoutineOptions(command: Command): Command {
  command
    .argument("<name>", "one word, such as morning-triage", argument(routineName))
    .argument("[prompt...]", "what one agent is to do, or - to read it from standard input");
  addOptions(command, [DESTINATION, TIMEOUT, ...WEB_OPTIONS]);
  addOptions(command, SCHEDULE_OPTIONS, "When:");
  addOptions(command, ONE_AGENT_OPTIONS, "One agent, with a prompt:");
  addOptions(command, PAIR_ONLY, "A collaboration, with --goal and the options of `new`:");
  return command.addOption(goalFileOption());
}

function refuseStrayOption(command: Command, isPair: boolean): void {
  const stray = strayOption(isPair, PAIR_ONLY, (row) => isGiven(command, row));
  if (stray) command.error(stray);
}

/** A prompt within quotes is never a part of the schedule. */
function timingOf(words: string[], options: AddOptions) {
  const { schedule: given = {}, ...rules } = givenParams(
    [...SCHEDULE_OPTIONS, DESTINATION],
    options,
  );
  const isQuoted = /\s/.test(words.at(-1) ?? "");
  const loose = isQuoted ? words.slice(0, -1) : words;
  const { schedule, rest } = continueSchedule(given as ScheduleRequest, loose.join(" "));
  const prompt = [rest, ...words.slice(loose.length)].filter(Boolean).join(" ");
  return { schedule, rules, prompt };
}

async function changesOf({ kind }: Task, typed: string, options: AddOptions): Promise<object> {
  const text = typed === "" ? undefined : userText("prompt", await typedOrPiped(typed));
  if (kind === "agent") return { ...agentSettings(options), prompt: text };
  const { workspace, repository, ...changes } = startRequest({
    ...options,
    goal: options.goal ?? text,
  });
  return { ...changes, repository: options.repository && repository };
}

function agentSettings(options: AddOptions) {
  const cwd = options.cwd === undefined ? undefined : absolutePath(options.cwd);
  return { ...givenParams(AGENT_TASK_OPTIONS, options), cwd };
}

async function taskOf(typed: string, options: AddOptions, isPair: boolean): Promise<TaskRequest> {
  if (isPair !== (typed === "")) {
    throw invalidInput(
      "Give either a prompt for one agent, after the name, or --goal for a collaboration. " +
        "A value with spaces, such as a schedule, goes within quotes.",
    );
  }
  if (isPair) return { kind: "collaboration", ...startRequest(options) };
  const prompt = userText("prompt", await typedOrPiped(typed));
  return { ...agentSettings(options), kind: "agent", prompt };
}

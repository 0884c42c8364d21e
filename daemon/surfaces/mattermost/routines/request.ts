// From the words of `!routine add` and `!routine edit` to a request.
import { realPathIfAny } from "../../../host/locations";
import { traitsOf } from "../../../present/modes";
import { editOf } from "../../../present/options/routine-edit";
import { continueSchedule } from "../../../present/options/schedule-text";
import {
  AGENT_TASK_OPTIONS,
  DESTINATION,
  EDIT_OPTIONS,
  ONE_AGENT_OPTIONS,
  PAIR_OPTIONS,
  RUN_OPTIONS,
  SCHEDULE_OPTIONS,
  strayOption,
} from "../../../present/options/table";
import type { Thread } from "../../../protocol/conversation";
import { invalidInput } from "../../../protocol/errors";
import type { Task } from "../../../protocol/routine";
import type { ScheduleRequest } from "../../../protocol/routine-api";
import { collabOptions, startChoices } from "../commands/collab-options";
import type { ChatRequest } from "../commands/command";
import { paramsIn, readLeadingOptions, required, specsOf, type Values } from "../commands/options";
import { allowedRepository, type RepositoryServices } from "../commands/repository";

export const EXAMPLE = "!routine add triage weekdays at 9am Sum up the new TODOs";

type Options = Values<ReturnType<typeof collabOptions>> & Record<string, unknown>;

/** `thread` is the conversation that the command was sent in. */
export async function readRoutine(
  services: RepositoryServices,
  request: ChatRequest,
  thread: Thread | undefined,
) {
  const { options, text, schedule, rules } = readWords(services, request);
  const { isReview, changesCode } = traitsOf(options);
  const isPair = options.goal !== undefined || isReview;
  refuseStrayOption(options, isPair);
  const timing = { schedule, destination: options.local ? null : request.channel.id, ...rules };
  const agent = thread?.agent ?? request.agent;
  const folder = thread && chosenFolder(services, thread);
  if (isPair) {
    if (isReview || changesCode) options.repository ??= folder;
    if (thread && options.peer !== agent) options.initiator ??= agent;
    const choices = await startChoices(services, request, options, text);
    return { ...timing, task: { kind: "collaboration", ...choices } };
  }
  const model = (options.agent ?? agent) === agent ? (thread?.model ?? undefined) : undefined;
  const settings = { agent, model, cwd: folder, ...paramsIn(AGENT_TASK_OPTIONS, options) };
  return { ...timing, task: { kind: "agent", prompt: required(text, EXAMPLE), ...settings } };
}

export async function readEdit(services: RepositoryServices, request: ChatRequest, task: Task) {
  const { options, text, schedule, rules } = readWords(services, request);
  refuseStrayOption(options, task.kind === "collaboration");
  const given = { schedule, ...rules, ...paramsIn(EDIT_OPTIONS, options) };
  if (task.kind === "agent") {
    return editOf(task, given, {
      ...paramsIn(AGENT_TASK_OPTIONS, options),
      prompt: text || undefined,
    });
  }
  const owner = options.initiator ?? task.initiator.agent ?? "";
  // Editing is no way around the rule on repositories, which holds for the one that it has too.
  const named = options.repository ?? task.repository;
  const repository = named && (await allowedRepository(services, owner, named));
  return editOf(task, given, {
    ...paramsIn(RUN_OPTIONS, options),
    goal: [options.goal, text].join(" ").trim() || undefined,
    repository: options.repository && repository,
  });
}

/** Options and the words of the schedule come in any order, and the prompt comes last. */
function readWords({ agents }: RepositoryServices, { args, hasFiles }: ChatRequest) {
  if (hasFiles) {
    const advice = "Put it in the routine's directory, and name it in the prompt.";
    throw invalidInput(`A routine cannot keep an attachment. ${advice}`);
  }
  const rows = [...SCHEDULE_OPTIONS, DESTINATION, ...ONE_AGENT_OPTIONS, ...EDIT_OPTIONS];
  const specs = { ...specsOf(rows, agents.names()), ...collabOptions(agents) };
  const options: Options = {};
  let schedule: ScheduleRequest = {};
  let text = args;
  for (let isFirst = true; ; isFirst = false) {
    const read = readLeadingOptions(text, specs);
    if (!isFirst && Object.keys(read.options).length === 0) break;
    Object.assign(options, read.options);
    const added = paramsIn(SCHEDULE_OPTIONS, read.options).schedule as ScheduleRequest | undefined;
    const isOnNewLine = /\n\s*$/.test(text.slice(0, text.lastIndexOf(read.text)));
    const rest = isOnNewLine ? `\n${read.text}` : read.text;
    schedule = { ...schedule, ...added };
    // What follows a goal is more of the goal.
    if (read.options.goal !== undefined) text = read.text;
    else ({ schedule, rest: text } = continueSchedule(schedule, rest));
  }
  const { schedule: asOptions, ...rules } = paramsIn([...SCHEDULE_OPTIONS, DESTINATION], options);
  return { options, text: text.trim(), schedule, rules };
}

function refuseStrayOption(options: Options, isPair: boolean): void {
  const stray = strayOption(isPair, PAIR_OPTIONS, ({ flag }) => flag in options);
  if (stray) throw invalidInput(stray);
}

/** Undefined for the agent's own workdir, which another agent may not be allowed in. */
function chosenFolder({ agents }: RepositoryServices, thread: Thread): string | undefined {
  // A thread's own worktree may be gone by the next run.
  const cwd = thread.worktreeOf ?? thread.cwd;
  return cwd === realPathIfAny(agents.settings(thread.agent).workdir) ? undefined : cwd;
}

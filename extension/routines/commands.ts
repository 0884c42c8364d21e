import * as vscode from "vscode";
import { messageOf } from "../../daemon/host/errors";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import type { ParamsOf } from "../../daemon/protocol/method";
import {
  routineMethods,
  routineNameSchema,
  type ScheduleRequest,
} from "../../daemon/protocol/routine-api";
import { upcomingInWords } from "../../daemon/present/routine-wording";
import type { Commands } from "../ui/commands";
import type { DaemonLink } from "../daemon/link";
import { createInFolder } from "../setup/folder-access";
import { aboutOption, askForText, confirm, showInput, whileBusy } from "../ui/prompts";
import { notice } from "../ui/text";
import { onRow } from "../ui/tree";
import { askForTask, titled } from "./ask-task";
import { readSchedule, type TaskRequest } from "./request";
import type { RoutineNode } from "./view";

type RoutineRequest = ParamsOf<typeof routineMethods.add>;

export function routineCommands(link: DaemonLink): Commands {
  // Offered again until a routine has been added, so that a refusal does not cost the typing.
  let unsentPrompt = "";

  async function newRoutine(): Promise<void> {
    const prompt = await askForText({
      title: titled("Task"),
      prompt: "What should be done each time?",
      placeHolder: "Sum up the TODOs that were added yesterday",
      value: unsentPrompt,
    });
    if (prompt === undefined) return;
    unsentPrompt = prompt;
    await link.ensureRunning();
    const task = await askForTask(link, prompt);
    const schedule = task && (await askForSchedule(link));
    const name = schedule && (await askForName());
    if (!task || !schedule || !name) return;
    const destination = await askForDestination(link);
    if (destination === undefined) return;

    const request = { name, schedule, task, destination: destination.trim() || null };
    if (!(await addRoutine(link, request))) return;
    unsentPrompt = "";
    await vscode.commands.executeCommand("agentBridge.routines.focus");
  }

  const onRoutine = (act: (name: string) => unknown) =>
    onRow(({ routine }: RoutineNode) => act(routine.name));
  return {
    newRoutine,
    runRoutine: onRoutine((name) =>
      whileBusy("routines", () => link.call(routineMethods.run, { name })),
    ),
    pauseRoutine: onRoutine((name) => link.call(routineMethods.pause, { name })),
    resumeRoutine: onRoutine((name) => link.call(routineMethods.resume, { name })),
    removeRoutine: onRoutine(async (name) => {
      const detail = "Its receipts go with it, and a run under way is stopped. Its results stay.";
      if (await confirm(`Remove the routine ${name}?`, detail, "Remove"))
        await link.call(routineMethods.remove, { name });
    }),
  };
}

/** Resolves to false if the user backs out. */
async function addRoutine(link: DaemonLink, request: RoutineRequest): Promise<boolean> {
  const add = (task: TaskRequest) =>
    whileBusy("routines", () => link.call(routineMethods.add, { ...request, task }));
  const { task } = request;
  if (task.kind === "collaboration") return add(task).then(() => true);
  // The ref belongs to the folder, and goes with it if the agent is kept to its own.
  return createInFolder(link, { agent: task.agent, folder: task.cwd }, (cwd) =>
    add({ ...task, cwd, ref: cwd && task.ref }),
  );
}

async function askForSchedule(link: DaemonLink): Promise<ScheduleRequest | undefined> {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  const examples =
    "Type a cron pattern (0 9 * * 1-5), an interval (every 2h) or a time (2027-01-05 09:00).";
  const typed = await showInput({
    title: titled("Schedule"),
    prompt: examples,
    async validateInput(text) {
      if (text.trim() === "") return examples;
      try {
        const plan = await link.call(routineMethods.preview, readSchedule(text, timeZone));
        const [next = "never"] = upcomingInWords(plan, Date.now());
        const message = notice(`${plan.scheduleInWords}. Next: ${next}.`);
        return { message, severity: vscode.InputBoxValidationSeverity.Info };
      } catch (error) {
        return notice(messageOf(error));
      }
    },
  });
  return typed === undefined ? undefined : readSchedule(typed, timeZone);
}

function askForName(): Thenable<string | undefined> {
  return showInput({
    title: titled("Name"),
    placeHolder: "morning-triage",
    validateInput: (name) => routineNameSchema.safeParse(name).error?.issues[0]?.message,
  });
}

/** Empty for the history alone, which is all there is without Mattermost. */
async function askForDestination(link: DaemonLink): Promise<string | undefined> {
  if ((await link.call(daemonMethods.status, {})).mattermost === null) return "";
  return showInput(
    aboutOption("New Routine", "destination", "Leave it empty to keep them here only."),
  );
}

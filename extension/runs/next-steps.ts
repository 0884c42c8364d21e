import { type ActionName, ACTIONS, allows, type RunState } from "../../daemon/present/actions";
import { describeRun } from "../../daemon/present/run";
import type { Detail, Summary } from "../../daemon/protocol/collaboration";
import type { Button } from "../ui/prompts";

const OPENINGS = {
  openResult: "Open Result",
  openChanges: "Open Changes",
  openTimeline: "Open Timeline",
};

/** The commands that take a run. A question has a button of its own. */
export type RunCommand = keyof typeof OPENINGS | Exclude<ActionName, "answer">;

export function titleOf(command: RunCommand): string {
  if (command in OPENINGS) return OPENINGS[command as keyof typeof OPENINGS];
  const { title, confirmation } = ACTIONS[command as ActionName];
  return confirmation ? `${title}…` : title;
}

export function runButton(run: Pick<Summary, "id">, name: RunCommand): Button {
  return { title: titleOf(name), command: `agentBridge.${name}`, argument: { run } };
}

export function answerButton(id: string, item: string | undefined): Button {
  return { title: ACTIONS.answer.title, command: "agentBridge.openItem", argument: { id, item } };
}

export function commandsFor(run: Summary & RunState): RunCommand[] {
  return describeRun(run).actions.filter((name) => name !== "answer");
}

/** What there is to do with a run that has completed or given up, the likeliest first. */
export function nextSteps(run: Detail): [RunCommand, ...RunCommand[]] {
  const commands = commandsFor(run);
  if (allows(run, "adopt")) return ["openChanges", ...commands, "openResult"];
  if (!allows(run, "fixFindings")) return ["openResult", ...commands];
  return ["fixFindings", "openResult", ...commands.filter((name) => name !== "fixFindings")];
}

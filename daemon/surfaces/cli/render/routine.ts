import type { Receipt, Routine } from "../../../protocol/routine";
import type { PlannedRoutine } from "../../../protocol/routine-api";
import {
  destinationInWords,
  missedRuleInWords,
  outcomeInWords,
  outlookInWords,
  receiptInWords,
  routineStanding,
  slotInWords,
  taskInWords,
} from "../../../present/routine-wording";
import { shellWord } from "../../../host/shell-word";
import type { Line } from "../output";
import { table } from "./table";
import { howToPassOn } from "./thread";

export function routineListLines(routines: Routine[]): Line[] {
  if (routines.length === 0) {
    return ['No routines yet. Add one: agent-bridge routine add NAME --every 1d "..."'];
  }
  const rows = routines.map((routine) => [
    routine.name,
    routineStanding(routine),
    routine.lastRun ? outcomeInWords(routine.lastRun.outcome, routine.task) : "none yet",
    routine.scheduleInWords,
  ]);
  return table([["NAME", "STATE", "LAST RUN", "SCHEDULE"], ...rows]);
}

export function routineLines(routine: PlannedRoutine): Line[] {
  const { name, destination, pausedBecause, status } = routine;
  const results =
    destination === null
      ? `Read the results with: agent-bridge routine runs ${name}`
      : `Results go to ${destinationInWords(destination)}.`;
  return [
    `Routine ${name}: ${routine.scheduleInWords}`,
    taskInWords(routine.task),
    `${missedRuleInWords(routine)} ${results}`,
    ...outlookInWords(routine, Date.now(), "  "),
    ...(pausedBecause === null ? [] : [{ quote: pausedBecause }]),
    ...(status === "paused" ? [`Resume it: agent-bridge routine resume ${name}`] : []),
  ];
}

export function receiptLines(receipt: Receipt, { schedule: { timeZone }, task }: Routine): Line[] {
  const { slot, summary, delivery, thread, collaboration } = receipt;
  return [
    `${slotInWords(slot, timeZone)}  ${receiptInWords(receipt, timeZone, task)}`,
    ...(summary ? [{ quote: summary }] : []),
    ...(delivery.problem === null ? [] : [`  Delivery: ${delivery.problem}`]),
    ...(thread === null ? [] : [`  agent-bridge thread show ${shellWord(thread)}`]),
    ...(thread !== null && receipt.outcome === "held" ? [`  ${howToPassOn(thread, "NAME")}`] : []),
    ...(collaboration === null ? [] : [`  agent-bridge collaboration ${collaboration}`]),
  ];
}

import { join } from "node:path";
import { type ActionName, ACTIONS, commandLineFor } from "../../../present/actions";
import { describeRun, isOver, resultFileOf } from "../../../present/run";
import { blockingItems, openQuestions } from "../../../present/states";
import type { Detail, LedgerItem, Summary } from "../../../protocol/collaboration";
import type { Line } from "../output";
import { itemLines } from "./ledger";

/** Why a run stands where it does, and what to type next. */
export function nextStepLines(run: Summary): Line[] {
  const { isApproved, headline, blocker, actions } = describeRun(run);
  const file = resultFileOf(run);
  return [
    isApproved ? `Completed. ${headline}.` : `${headline}.`,
    ...(blocker === null ? [] : [{ quote: blocker }]),
    ...noteLines(run),
    ...(file ? [`${isApproved ? "Result" : "Best effort"}: ${join(run.dir, file)}`] : []),
    ...(run.status === "running" ? [`Follow it: agent-bridge watch ${run.id}`] : []),
    ...actions.flatMap((name) => actionLines(run, name)),
  ];
}

function actionLines(run: Summary, name: ActionName): Line[] {
  // Where the open items are listed, each has its own command.
  if (name === "answer" && "seats" in run) return [];
  const command = commandLineFor(name, run.id);
  const otherForm = name === "adopt" ? [`Or into your working files: ${command} --apply`] : [];
  return [`${ACTIONS[name].purpose}: ${command}`, ...otherForm];
}

/** What a waiting run needs from the user, each with the command that gives it. */
export function waitingLines(run: Detail): Line[] {
  const questions = openQuestions(run);
  const items = questions.length > 0 ? questions : blockingItems(run);
  return [
    ...nextStepLines(run),
    ...items.flatMap((item) => [...itemLines(run, item), ...decideHint(run, item)]),
  ];
}

/** Nothing for an item, or a run, that is past deciding. */
export function decideHint(run: Summary, item: LedgerItem): Line[] {
  if (item.status !== "open" || isOver(run)) return [];
  if (item.raisedBy === "bridge")
    return [`  Answer it: agent-bridge decide ${run.id} ${item.id} yes (or no)`];
  const [verb, text] = item.kind === "question" ? ["Answer", "answer"] : ["Settle", "decision"];
  return [`  ${verb} it: agent-bridge decide ${run.id} ${item.id} "your ${text}"`];
}

export function noteLines(run: Summary): Line[] {
  const { tested, caveats, account } = describeRun(run);
  return [...(tested ? [tested] : []), ...caveats.map((caveat) => `Note: ${caveat}`), ...account];
}

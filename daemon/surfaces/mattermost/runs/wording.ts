import { basename } from "node:path";
import { ACTIONS, type RunState } from "../../../present/actions";
import { traitsOf } from "../../../present/modes";
import { excerpt } from "../../../present/plain-text";
import { describeRun, isOver } from "../../../present/run";
import { actorName, pairName, spending, standing, statusName } from "../../../present/wording";
import type { Detail, LedgerItem, Status, Summary } from "../../../protocol/collaboration";
import { code, paragraphs, quoted } from "../text/format";

export function warningsOf(run: Summary): string {
  const { tested, caveats, account } = describeRun(run);
  return paragraphs(tested && oneLine(tested), ...caveats.map(warning), ...account.map(oneLine));
}

export function actionsText(run: Summary & RunState): string {
  const replies = describeRun(run).actions.map((name) => {
    const { purpose, typed } = ACTIONS[name];
    return `- ${purpose}: ${code(`!collab ${typed?.chat ?? name}`)}`;
  });
  return replies.join("\n");
}

const STATUS_EMOJI: Record<Status, string> = {
  running: ":arrow_forward:",
  waiting: ":question:",
  paused: ":pause_button:",
  completed: ":white_check_mark:",
  degraded: ":warning:",
  cancelled: ":octagonal_sign:",
};

export function headlineText(run: Summary): string {
  const { isApproved, headline, blocker } = describeRun(run);
  // A tick would pass for an approval of the code.
  const emoji = isApproved && traitsOf(run).isReview ? ":mag:" : STATUS_EMOJI[run.status];
  const pair = isApproved ? ` (${pairName(run)})` : "";
  return paragraphs(`${emoji} **${headline}.**${pair}`, blocker && quoted(blocker));
}

export function warning(text: string): string {
  return `:warning: ${oneLine(text)}`;
}

/** It may name files and tests, whose names are an agent's, so nothing in it is formatting. */
export function oneLine(text: string): string {
  return excerpt(text, 2000).replace(/[\\`*_[\]<>~|]/g, "\\$&");
}

/** Such as "**Review** in `shop`". */
export function runName(run: Summary): string {
  const { scripted, repository } = run;
  const name = `**${traitsOf(run).name}${scripted ? " (scripted)" : ""}**`;
  return repository === null ? name : `${name} in ${code(basename(repository))}`;
}

/** Says which run a thread is about, to someone who did not start it there. */
export function noticeHeading(run: Summary): string {
  const facts = [runName(run), statusName(run), code(run.id)];
  return paragraphs(facts.join(" · "), quoted(excerpt(run.goal, 300)));
}

export function standingText(run: Summary, activity?: string): string {
  // The last edit stays, though a cancelled run's turn is still ending as it is made.
  const state = isOver(run) ? statusName(run) : standing(run);
  return paragraphs(
    `**${pairName(run)}** · ${state} · ${code(run.id)}`,
    quoted(excerpt(run.goal, 300)),
    warningsOf(run),
    activity && `Latest: ${code(excerpt(activity, 200))}`,
    `_${spending(run)}._`,
    !isOver(run) && `Reply here to guide both agents, or:\n${actionsText(run)}`,
  );
}

export function questionText(run: Detail, item: LedgerItem, isOnlyOne: boolean): string {
  const isConsent = run.code?.consents.some((consent) => consent.item === item.id);
  const how = isConsent ? "Reply `yes` or `no`." : "Reply with your answer.";
  return paragraphs(
    `:question: **${actorName(run, item.raisedBy)} asks** (${item.id}), and the run waits:`,
    quoted(item.text),
    warningsOf(run),
    isOnlyOne ? how : `Answer with \`!collab decide ${item.id} ${isConsent ? "yes|no" : "TEXT"}\`.`,
  );
}

export function haltText(run: Summary): string {
  return paragraphs(headlineText(run), warningsOf(run), actionsText(run));
}

import { basename } from "node:path";
import type { Detail, LedgerItem, Summary } from "../../../protocol/collaboration";
import { excerpt } from "../../../protocol/plain-text";
import {
  actorName,
  MODE_NAMES,
  pairName,
  SCRIPTED_NOTICE,
  spending,
  standing,
  statusName,
} from "../../../protocol/wording";
import { code, paragraphs, quoted } from "../text/format";

export function warningsOf({ scripted, caveats }: Summary): string {
  return paragraphs(scripted && SCRIPTED_NOTICE, ...caveats.map((text) => `:warning: ${text}`));
}

/** Such as "**Review** in `shop`". */
export function runName({ mode, scripted, repository }: Summary): string {
  const name = `**${MODE_NAMES[mode]}${scripted ? " (scripted)" : ""}**`;
  return repository === null ? name : `${name} in ${code(basename(repository))}`;
}

/** Says which run a thread is about, to someone who did not start it there. */
export function noticeHeading(run: Summary): string {
  const facts = [runName(run), statusName(run), code(run.id)];
  return paragraphs(facts.join(" · "), quoted(excerpt(run.goal, 300)));
}

export function standingText(run: Summary, activity?: string): string {
  const isOver = run.status === "completed" || run.status === "cancelled";
  // The last edit stays, though a cancelled run's turn is still ending as it is made.
  const state = isOver ? statusName(run) : standing(run);
  return paragraphs(
    `**${pairName(run)}** · ${state} · ${code(run.id)}`,
    quoted(excerpt(run.goal, 300)),
    warningsOf(run),
    activity && `Latest: ${code(excerpt(activity, 200))}`,
    `_${spending(run)}._`,
    !isOver && "Reply here to guide both agents, or with `!collab pause` or `!collab cancel`.",
  );
}

export function questionText(run: Detail, item: LedgerItem, isOnlyOne: boolean): string {
  const isConsent = run.code?.consents.some((consent) => consent.item === item.id);
  const how = isConsent ? "Reply `yes` or `no`." : "Reply with your answer.";
  return paragraphs(
    `:question: **${actorName(run, item.raisedBy)} asks** (${item.id}), and the run waits:`,
    quoted(item.text),
    isOnlyOne ? how : `Answer with \`!collab decide ${item.id} ${isConsent ? "yes|no" : "TEXT"}\`.`,
  );
}

export function haltText(run: Summary): string {
  if (run.status === "cancelled") return ":octagonal_sign: **Cancelled.** Nothing was approved.";
  const cause = run.cause && quoted(run.cause.message);
  if (run.status === "waiting") return paragraphs(":question: **Waiting for you.**", cause);
  return paragraphs(":pause_button: **Paused.**", cause, "Reply `!collab continue` to go on now.");
}

import { basename } from "node:path";
import * as vscode from "vscode";
import { traitsOf } from "../../daemon/present/modes";
import { excerpt } from "../../daemon/present/plain-text";
import { describeRun } from "../../daemon/present/run";
import type { Detail, Status } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import type { DaemonLink } from "../daemon/link";
import { type Button, notify } from "../ui/prompts";
import { findingCounts, firstLineOf, waitsForUser } from "./comments/items";
import { answerButton, nextSteps, runButton } from "./next-steps";
import { runTitle } from "./title";
import type { RunList } from "./run-list";

const ANNOUNCED: Status[] = ["completed", "degraded", "waiting"];

/** Says when a run has finished, has given up or waits for the user, and nothing else. */
export function notifyOfRuns(link: DaemonLink, list: Pick<RunList, "isHere">): vscode.Disposable {
  async function announce(id: string, status: Status): Promise<void> {
    const run = await link.call(collaborationMethods.get, { id });
    // Every window hears of every run. Only its own, and the one in use, speak of it.
    if (run.status !== status || !(list.isHere(run) || vscode.window.state.focused)) return;
    const { news, button } = announcementOf(run);
    const place = run.repository ? ` in ${basename(run.repository)}` : "";
    const message = `“${runTitle(run)}”${place} ${news}`;
    const kind = status === "completed" ? "finished" : "needsYou";
    await notify(kind, message, [button, runButton(run, "openTimeline")]);
  }

  return link.onEvent(({ topic, subject, payload }) => {
    if (topic !== "collaboration" || payload.type !== "status") return;
    if (!ANNOUNCED.includes(payload.status)) return;
    // It fails only with the connection, which the sidebar reports.
    announce(subject, payload.status).catch(() => undefined);
  });
}

function announcementOf(run: Detail): { news: string; button: Button } {
  if (run.status === "waiting") {
    const question = run.ledger.find((item) => waitsForUser(run, item));
    return {
      news: `is waiting for you: ${excerpt(question ? firstLineOf(question) : "", 200)}`,
      button: answerButton(run.id, question?.id),
    };
  }
  const { isApproved, headline, blocker, notes } = describeRun(run);
  const findings =
    isApproved && traitsOf(run).isReview && `Findings: ${findingCounts(run.findings)}.`;
  const news = [isApproved ? "is finished." : "has stopped.", `${headline}.`, findings, blocker];
  return {
    news: [...news, ...notes].filter(Boolean).join(" "),
    button: runButton(run, nextSteps(run)[0]),
  };
}

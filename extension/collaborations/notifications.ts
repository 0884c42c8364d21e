import * as vscode from "vscode";
import type { Detail, Status } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { excerpt } from "../../daemon/protocol/plain-text";
import type { DaemonLink } from "../daemon-link";
import { findingCounts } from "../everyday/finding-rows";
import { notice } from "../text";
import { waitsForUser } from "./record-rows";
import { runTitle } from "./rows";
import type { RunList } from "./run-list";

const SETTING = "agentBridge.notifications";

const ANNOUNCED: Record<string, Status[] | undefined> = {
  all: ["completed", "degraded", "waiting"],
  needsYou: ["degraded", "waiting"],
};

type Action = [command: string, argument: unknown];

/** Says when a run has finished, has given up or waits for the user, and nothing else. */
export function notifyOfRuns(link: DaemonLink, list: Pick<RunList, "isHere">): vscode.Disposable {
  async function announce(id: string, status: Status): Promise<void> {
    const run = await link.call(collaborationMethods.get, { id });
    // Every window hears of every run. Only its own, and the one in use, speak of it.
    if (run.status !== status || !(list.isHere(run) || vscode.window.state.focused)) return;

    const { message, actions } = announcementOf(run);
    const buttons: Record<string, Action> = {
      ...actions,
      "Silence…": ["workbench.action.openSettings", SETTING],
    };
    const show =
      status === "completed"
        ? vscode.window.showInformationMessage
        : vscode.window.showWarningMessage;
    const action = buttons[(await show(notice(message), ...Object.keys(buttons))) ?? ""];
    if (action) await vscode.commands.executeCommand(...action);
  }

  return link.onEvent(({ topic, subject, payload }) => {
    if (topic !== "collaboration" || payload.type !== "status") return;
    const wanted = ANNOUNCED[vscode.workspace.getConfiguration().get(SETTING, "all")];
    // It fails only with the connection, which the sidebar reports.
    if (wanted?.includes(payload.status)) announce(subject, payload.status).catch(() => undefined);
  });
}

function announcementOf(run: Detail): { message: string; actions: Record<string, Action> } {
  const title = `“${excerpt(runTitle(run), 60)}”`;
  const on = (command: string): Action => [`agentBridge.${command}`, { run }];
  if (run.status === "waiting") {
    const question = run.ledger.find((item) => waitsForUser(run, item));
    return {
      message: `${title} is waiting for you: ${excerpt(question?.text.split("\n")[0] ?? "", 200)}`,
      actions: { "Answer…": ["agentBridge.openItem", { id: run.id, item: question?.id }] },
    };
  }
  if (run.status === "degraded") {
    return {
      message: `${title} stopped without approval. ${run.cause?.message ?? ""}`,
      actions: { Continue: on("continue"), "Open Best Effort": on("openResult") },
    };
  }
  if (run.mode === "review") {
    return {
      message: `${title} is finished. Findings: ${findingCounts(run.findings)}. Both agents approved that list, not the code.`,
      actions: {
        ...(run.findings.length > 0 && { "Fix Findings…": on("fixFindings") }),
        "Open Result": on("openResult"),
      },
    };
  }
  return {
    message: `${title} is finished: both agents approved it.`,
    actions: run.code
      ? { "Open Changes": on("openChanges"), "Adopt…": on("adopt") }
      : { "Open Result": on("openResult") },
  };
}

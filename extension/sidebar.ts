import type * as vscode from "vscode";
import { mattermostMethods } from "../daemon/protocol/mattermost-api";
import { agentCommands } from "./agents/commands";
import { showAgents } from "./agents/view";
import { codingCommands } from "./runs/coding/commands";
import { Comparisons } from "./runs/coding/comparisons";
import { leadToDiffs, MultiDiffs } from "./runs/coding/diffs";
import { CodeFiles } from "./runs/coding/files";
import { viewedCommands } from "./runs/coding/viewed-commands";
import { notifyOfRoutines } from "./needs/notifications";
import { needCommands } from "./needs/view";
import type { NeedsWatcher } from "./needs/watcher";
import { provideLogs } from "./runs/coding/logs";
import { controlCommands, listCommands, readingCommands } from "./runs/commands";
import { Details } from "./runs/details";
import { registerDocuments } from "./runs/documents";
import { notifyOfRuns } from "./runs/notifications";
import { provideSources } from "./runs/sources";
import { CollaborationsView } from "./runs/view";
import type { Commands } from "./ui/commands";
import type { DaemonLink } from "./daemon/link";
import { findingCommands } from "./runs/findings/commands";
import { FindingProblems } from "./runs/findings/problems";
import { showMattermost } from "./daemon/mattermost-view";
import type { Log } from "./ui/log";
import { whileBusy } from "./ui/prompts";
import { reviewCommands } from "./runs/comments/commands";
import { provideItems } from "./runs/comments/item-documents";
import { ReviewThreads } from "./runs/comments/threads";
import { routineCommands } from "./routines/commands";
import { showRoutines } from "./routines/view";

/** The trees, and the documents and commands that their rows lead to. */
export function createSidebar(
  link: DaemonLink,
  log: Log,
  memory: vscode.Memento,
  needs: NeedsWatcher,
) {
  const details = new Details(link);
  const comparisons = new Comparisons(link, memory);
  const multiDiffs = new MultiDiffs(comparisons);
  const codeFiles = new CodeFiles(link, comparisons);
  const threads = new ReviewThreads(link, details, log);
  const collaborations = new CollaborationsView(link, details, comparisons, needs);
  const problems = new FindingProblems(link, memory, log);

  const commands: Commands = {
    ...listCommands(link, collaborations),
    ...controlCommands(link),
    ...readingCommands(link, details),
    ...reviewCommands(link, details, comparisons, codeFiles, threads),
    ...codingCommands(link, details, comparisons, multiDiffs),
    ...findingCommands(link, problems),
    ...viewedCommands(details, comparisons),
    ...needCommands(needs),
    ...agentCommands(link),
    ...routineCommands(link),
    reconnectMattermost: () =>
      whileBusy("mattermost", () => link.call(mattermostMethods.reconnect, {})),
    showOlder: (showMore: () => unknown) => showMore(),
  };
  const disposables = [
    details,
    comparisons,
    multiDiffs,
    codeFiles,
    collaborations,
    threads,
    problems,
    showAgents(link),
    showRoutines(link),
    showMattermost(link),
    notifyOfRuns(link, collaborations.list),
    notifyOfRoutines(link),
    leadToDiffs(details, comparisons),
    provideItems(details),
    registerDocuments(link),
    provideLogs(link, details),
    provideSources(),
  ];
  return { commands, disposables, follow: collaborations.follow.bind(collaborations) };
}

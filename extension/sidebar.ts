import type * as vscode from "vscode";
import { mattermostMethods } from "../daemon/protocol/mattermost-api";
import { agentCommands } from "./agents/commands";
import { showAgents } from "./agents/view";
import { codingCommands } from "./coding/commands";
import { Comparisons } from "./coding/comparisons";
import { MultiDiffs } from "./coding/diffs";
import { CodeFiles } from "./coding/files";
import { provideLogs } from "./coding/logs";
import { controlCommands, readingCommands, startCommands } from "./collaborations/commands";
import { Details } from "./collaborations/details";
import { registerDocuments } from "./collaborations/documents";
import { notifyOfRuns } from "./collaborations/notifications";
import { CollaborationsView } from "./collaborations/view";
import type { Commands } from "./commands";
import type { DaemonLink } from "./daemon-link";
import { everydayCommands } from "./everyday/commands";
import { FindingProblems } from "./everyday/problems";
import { showMattermost } from "./mattermost-view";
import { whileBusy } from "./prompts";
import { reviewCommands } from "./review/commands";
import { provideItems } from "./review/item-documents";
import { ReviewThreads } from "./review/threads";
import { routineCommands } from "./routines/commands";
import { showRoutines } from "./routines/view";

/** The trees, and the documents and commands that their rows lead to. */
export function createSidebar(
  link: DaemonLink,
  log: vscode.LogOutputChannel,
  memory: vscode.Memento,
) {
  const details = new Details(link);
  const comparisons = new Comparisons(link);
  const multiDiffs = new MultiDiffs(comparisons);
  const codeFiles = new CodeFiles(link, comparisons);
  const threads = new ReviewThreads(link, details, log);
  const collaborations = new CollaborationsView(link, details, comparisons);
  const problems = new FindingProblems(link, memory, log);

  const commands: Commands = {
    ...startCommands(link, collaborations),
    ...controlCommands(link),
    ...readingCommands(link, details),
    ...reviewCommands({ link, details, comparisons, codeFiles, threads }),
    ...codingCommands({ link, details, comparisons, multiDiffs }),
    ...everydayCommands({ link, details, collaborations, problems }),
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
    provideItems(details),
    registerDocuments(link),
    provideLogs(link, details),
  ];
  return { commands, disposables };
}

import { agentCommands } from "./agents/commands";
import { AgentsView } from "./agents/view";
import { codingCommands } from "./coding/commands";
import { Comparisons } from "./coding/comparisons";
import { MultiDiffs } from "./coding/diffs";
import { CodeFiles } from "./coding/files";
import { provideLogs } from "./coding/logs";
import { collaborationCommands } from "./collaborations/commands";
import { Details } from "./collaborations/details";
import { registerDocuments } from "./collaborations/documents";
import { CollaborationsView } from "./collaborations/view";
import type { Commands } from "./commands";
import type { DaemonLink } from "./daemon-link";

/** The trees, and the documents and commands that their rows lead to. */
export function createSidebar(link: DaemonLink) {
  const details = new Details(link);
  const comparisons = new Comparisons(link);
  const multiDiffs = new MultiDiffs(comparisons);
  const codeFiles = new CodeFiles(link, comparisons);
  const collaborations = new CollaborationsView(link, details, comparisons);

  const commands: Commands = {
    ...collaborationCommands(link, collaborations),
    ...codingCommands({ link, details, comparisons, multiDiffs }),
    ...agentCommands(link),
  };
  const disposables = [
    details,
    comparisons,
    multiDiffs,
    codeFiles,
    collaborations,
    new AgentsView(link),
    registerDocuments(link),
    provideLogs(link, details),
  ];
  return { commands, disposables };
}

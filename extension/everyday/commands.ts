import type * as vscode from "vscode";
import type { Summary } from "../../daemon/protocol/collaboration";
import type { Details } from "../collaborations/details";
import { reviewMyChanges } from "../collaborations/new-run";
import { onRun } from "../collaborations/pick-run";
import type { CollaborationsView } from "../collaborations/view";
import type { Commands } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { openCitedFile } from "./cited-file";
import { askForFilter } from "./filter";
import { FollowUps } from "./follow-up";
import type { FindingProblems } from "./problems";
import { backUp, cleanUp } from "./upkeep";

interface Parts {
  link: DaemonLink;
  details: Details;
  collaborations: CollaborationsView;
  problems: FindingProblems;
}

const COMPLETED_RUN = {
  title: "Follow Up Which Run?",
  fits: ({ status }: Summary) => status === "completed",
  none: "No collaboration is completed.",
};

const COMPLETED_REVIEW = {
  title: "Fix the Findings of Which Review?",
  fits: ({ status, mode }: Summary) => status === "completed" && mode === "review",
  none: "No review is completed. Try Review My Changes.",
};

export function everydayCommands({ link, details, collaborations, problems }: Parts): Commands {
  const followUps = new FollowUps(link);

  return {
    // The title bar of Source Control says which repository it belongs to.
    reviewMyChanges: async (clicked?: Partial<vscode.SourceControl>) =>
      collaborations.follow(await reviewMyChanges(link, clicked?.rootUri?.fsPath)),
    followUp: onRun(link, COMPLETED_RUN, async ({ id }) =>
      collaborations.follow(await followUps.withGoal(await details.of(id))),
    ),
    fixFindings: onRun(link, COMPLETED_REVIEW, async ({ id }) =>
      collaborations.follow(await followUps.fixFindings(await details.of(id))),
    ),
    openCitedFile,
    clearFindings: () => problems.clear(),
    async filter() {
      const filter = await askForFilter(link, collaborations.list.filter);
      if (filter) await collaborations.filterBy(filter);
    },
    clearFilter: () => collaborations.filterBy({}),
    cleanUp: () => cleanUp(link),
    backUp: () => backUp(link),
  };
}

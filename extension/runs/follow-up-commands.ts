import type * as vscode from "vscode";
import type { DaemonLink } from "../daemon/link";
import { backUp, cleanUp } from "../daemon/upkeep";
import type { Commands } from "../ui/commands";
import type { Details } from "./details";
import { askForFilter } from "./filter";
import { openCitedFile } from "./findings/cited-file";
import { findingCommands } from "./findings/commands";
import type { FindingProblems } from "./findings/problems";
import { FollowUps } from "./follow-up";
import { reviewMyChanges } from "./new-run";
import { choiceFor, onRun } from "./pick-run";
import type { CollaborationsView } from "./view";

interface Parts {
  link: DaemonLink;
  details: Details;
  collaborations: CollaborationsView;
  problems: FindingProblems;
}

const COMPLETED_RUN = { ...choiceFor("followUp"), title: "Follow Up Which Run?" };
const COMPLETED_REVIEW = {
  ...choiceFor("fixFindings", "review"),
  title: "Fix the Findings of Which Review?",
};

export function followUpCommands({ link, details, collaborations, problems }: Parts): Commands {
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
    ...findingCommands(link),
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

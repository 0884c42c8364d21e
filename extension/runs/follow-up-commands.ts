import type { DaemonLink } from "../daemon/link";
import { backUp, cleanUp } from "../daemon/upkeep";
import type { Commands } from "../ui/commands";
import { askForFilter } from "./filter";
import { openCitedFile } from "./findings/cited-file";
import { findingCommands } from "./findings/commands";
import type { FindingProblems } from "./findings/problems";
import type { CollaborationsView } from "./view";

interface Parts {
  link: DaemonLink;
  collaborations: CollaborationsView;
  problems: FindingProblems;
}

export function followUpCommands({ link, collaborations, problems }: Parts): Commands {
  return {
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

import { join } from "node:path";
import * as vscode from "vscode";
import { traitsOf } from "../../../daemon/present/modes";
import { sarifOf } from "../../../daemon/present/sarif";
import type { Summary } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { Caller } from "../../daemon/link";
import type { Commands } from "../../ui/commands";
import { showInput, tell } from "../../ui/prompts";
import { onRun } from "../pick-run";
import { openCitedFile } from "./cited-file";
import type { FindingProblems } from "./problems";

/** The row of a finding. */
export interface ListedFinding {
  listed: { id: string; finding: string };
}

const COMPLETED_REVIEW = {
  title: "Save Which Review?",
  fits: (run: Summary) => traitsOf(run).isReview && run.status === "completed",
  none: "No review is completed.",
};

export function findingCommands(daemon: Caller, problems: FindingProblems): Commands {
  return {
    openCitedFile,
    clearFindings: () => problems.clear(),
    async dismissFinding({ listed }: ListedFinding) {
      const typed = await showInput({
        title: `Dismiss ${listed.finding}: Reason`,
        prompt:
          "Later reviews are told your reason, which may be empty. The finding will no longer stop a commit or a push.",
      });
      if (typed === undefined) return;
      const reason = typed.trim() || undefined;
      await daemon.call(collaborationMethods.dismiss, { ...listed, reason });
    },
    restoreFinding: ({ listed }: ListedFinding) =>
      daemon.call(collaborationMethods.dismiss, { ...listed, undo: true }),
    saveSarif: onRun(daemon, COMPLETED_REVIEW, async ({ id, repository, dir }) => {
      const file = await vscode.window.showSaveDialog({
        title: "Save Findings as SARIF",
        defaultUri: vscode.Uri.file(join(repository ?? dir, `review-${id}.sarif`)),
      });
      if (!file) return;
      const review = await daemon.call(collaborationMethods.get, { id });
      await vscode.workspace.fs.writeFile(file, Buffer.from(sarifOf([review])));
      tell(`Wrote ${file.fsPath}.`);
    }),
  };
}

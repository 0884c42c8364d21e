import type { Command } from "commander";
import { traitsOf } from "../../../present/modes";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { invalidInput } from "../../../protocol/errors";
import { addForRun, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { failOnOption, reviewExitCode, sarifOption } from "../fail-on";
import { findingLines } from "../render/findings";
import { type ReviewOptions, writeSarif } from "../review";

interface DismissOptions extends JsonOption {
  undo?: boolean;
}

export function addFindingsCommands(program: Command): void {
  addForRun(program, "findings", "Print the findings of a review.", [
    "findings 3f2a",
    "findings 3f2a --json --fail-on high",
  ])
    .addOption(failOnOption())
    .addOption(sarifOption())
    .action(async (id: string, options: JsonOption & ReviewOptions) => {
      const run = await callDaemon(collaborationMethods.get, { id });
      if (!traitsOf(run).isReview) {
        throw invalidInput(`${run.id} is no review. See: agent-bridge collaboration ${run.id}`);
      }
      if (options.sarif !== undefined) await writeSarif(options.sarif, [run]);
      if (options.failOn) process.exitCode = reviewExitCode(run, options.failOn);
      const { status, snapshot, findings } = run;
      const report = { id: run.id, status, approved: status === "completed", snapshot, findings };
      outputFor(options).report(report, findingLines(run));
    });

  addForRun(
    program,
    "dismiss",
    "Dismiss a finding of a completed review. It no longer fails a hook or --fail-on, and later reviews leave it out.",
    ['dismiss 3f2a P2 "The caller checks that"', "dismiss 3f2a P2 --undo"],
  )
    .argument("<finding>", "such as P1")
    .argument("[reason...]", "your reason, which is shown to later reviewers")
    .option("--undo", "take the dismissal back")
    .action(async (id: string, finding: string, words: string[], options: DismissOptions) => {
      const { undo } = options;
      const request = { id, finding, reason: words.join(" ").trim() || undefined, undo };
      const run = await callDaemon(collaborationMethods.dismiss, request);
      const outcome = undo ? "counts again" : "is dismissed, in later reviews too";
      outputFor(options).report(run, [`${finding.toUpperCase()} of ${run.id} ${outcome}.`]);
    });
}

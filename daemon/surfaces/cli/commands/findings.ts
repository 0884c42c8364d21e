import type { Command } from "commander";
import { traitsOf } from "../../../present/modes";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { invalidInput } from "../../../protocol/errors";
import type { Severity } from "../../../protocol/review";
import { addCommand, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { failOnOption, reviewExitCode } from "../fail-on";
import { findingLines } from "../render/findings";

export function addFindingsCommand(program: Command): void {
  addCommand(program, "findings", "Print the findings of a review.", [
    "findings 3f2a",
    "findings 3f2a --json --fail-on high",
  ])
    .argument("<id>", ID_HELP)
    .addOption(failOnOption())
    .action(async (id: string, options: JsonOption & { failOn?: Severity }) => {
      const run = await callDaemon(collaborationMethods.get, { id });
      if (!traitsOf(run).isReview) {
        throw invalidInput(`${run.id} is no review. See: agent-bridge collaboration ${run.id}`);
      }
      if (options.failOn) process.exitCode = reviewExitCode(run, options.failOn);
      const { status, snapshot, findings } = run;
      const report = { id: run.id, status, approved: status === "completed", snapshot, findings };
      outputFor(options).report(report, findingLines(run));
    });
}

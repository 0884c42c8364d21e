import { type Command, Option } from "commander";
import type { Detail } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import { isAtLeast, type Severity, severitySchema } from "../../../protocol/review";
import { addCommand, EXIT, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { findingLines } from "../render/findings";

export function failOnOption(): Option {
  const help = "exit 3 if both agents stand behind a finding of this severity or worse";
  return new Option("--fail-on <severity>", help).choices(severitySchema.options);
}

/** A review that did not complete never passes, whatever its list holds so far. */
export function reviewExitCode({ status, findings }: Detail, failOn: Severity | undefined): number {
  if (status !== "completed") return EXIT.failure;
  const agreed = findings.filter(({ standing }) => standing === "agreed");
  return failOn && agreed.some(({ severity }) => isAtLeast(severity, failOn))
    ? EXIT.findings
    : EXIT.ok;
}

export function addFindingsCommand(program: Command): void {
  addCommand(program, "findings", "Print the findings of a review.", [
    "findings 3f2a",
    "findings 3f2a --json --fail-on high",
  ])
    .argument("<id>", ID_HELP)
    .addOption(failOnOption())
    .action(async (id: string, options: JsonOption & { failOn?: Severity }) => {
      const run = await callDaemon(collaborationMethods.get, { id });
      if (run.mode !== "review") {
        throw new BridgeError(
          "invalid_input",
          `${run.id} is no review. See: agent-bridge collaboration ${run.id}`,
        );
      }
      if (options.failOn) process.exitCode = reviewExitCode(run, options.failOn);
      const { status, snapshot, findings } = run;
      const report = { id: run.id, status, approved: status === "completed", snapshot, findings };
      outputFor(options).report(report, findingLines(run));
    });
}

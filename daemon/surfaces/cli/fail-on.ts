import { Option } from "commander";
import { isAtLeast } from "../../present/states";
import type { Detail } from "../../protocol/collaboration";
import { type Severity, severitySchema } from "../../protocol/review";
import { EXIT } from "./command";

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

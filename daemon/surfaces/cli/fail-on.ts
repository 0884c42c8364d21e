import { Option } from "commander";
import { isIncomplete, stands } from "../../present/review-wording";
import { isAtLeast } from "../../present/states";
import type { Detail } from "../../protocol/collaboration";
import { type Severity, severitySchema } from "../../protocol/review";
import { EXIT } from "./command";

export function failOnOption(): Option {
  const help = "exit with code 3 if both agents agree on a finding of this severity or worse";
  return new Option("--fail-on <severity>", help).choices(severitySchema.options);
}

export function sarifOption(): Option {
  return new Option("--sarif <file>", "also write the findings to this file, as SARIF");
}

/** A review that did not complete, or that left code unread for its size, never passes. */
export function reviewExitCode(review: Detail, failOn: Severity | undefined): number {
  const { status, findings, snapshot } = review;
  if (status !== "completed") return EXIT.failure;
  if (!failOn) return EXIT.ok;
  if (findings.filter(stands).some(({ severity }) => isAtLeast(severity, failOn))) {
    return EXIT.findings;
  }
  return snapshot && isIncomplete(snapshot) ? EXIT.failure : EXIT.ok;
}

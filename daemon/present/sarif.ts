// A review as SARIF 2.1.0, which code scanning services and editors read.
import type { Detail } from "../protocol/collaboration";
import type { CodeFinding, Severity } from "../protocol/review";
import { VERSION } from "../protocol/version";
import { basisOf } from "./coding-wording";
import { coverageInWords, isIncomplete } from "./review-wording";
import { describeRun } from "./run";

const SCHEMA =
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const LEVELS: Record<Severity, string> = {
  critical: "error",
  high: "error",
  medium: "warning",
  low: "note",
};

const RULES = Object.entries(LEVELS).map(([severity, level]) => ({
  id: `review/${severity}`,
  shortDescription: { text: `A finding of ${severity} severity` },
  defaultConfiguration: { level },
}));

/** A pipeline uploads the file whether or not there was anything to review. */
export type Reviewed = Detail | { whyNone: string };

export function sarifOf(reviewed: Reviewed[]): string {
  const log = { version: "2.1.0", $schema: SCHEMA, runs: reviewed.map(runOf) };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function runOf(review: Reviewed) {
  if ("whyNone" in review) return sarifRun([], [review.whyNone], true);
  const { isApproved, outcome, caveats } = describeRun(review);
  const { snapshot, findings } = review;
  const notes = [outcome, ...(snapshot ? [coverageInWords(snapshot)] : []), ...caveats];
  return sarifRun(findings, notes, isApproved && !(snapshot && isIncomplete(snapshot)));
}

function sarifRun(findings: CodeFinding[], notes: string[], executionSuccessful: boolean) {
  const toolExecutionNotifications = notes.map((note) => ({ level: "note", message: plain(note) }));
  return {
    tool: { driver: { name: "Agent Bridge", version: VERSION, rules: RULES } },
    invocations: [{ executionSuccessful, toolExecutionNotifications }],
    results: findings.map(resultOf),
  };
}

function resultOf(finding: CodeFinding) {
  const { id, file, line, quote, title, text, severity, standing, objection, dismissed } = finding;
  const isAgreed = standing === "agreed";
  const paragraphs = [
    isAgreed ? title : `${title} (${standing})`,
    text,
    ...(objection === null ? [] : [`The other agent objects: ${objection}`]),
  ];
  const physicalLocation = {
    artifactLocation: {
      uri: file.split("/").map(encodeURIComponent).join("/"),
      uriBaseId: "%SRCROOT%",
    },
    region: { startLine: line, snippet: { text: quote } },
  };
  return {
    ruleId: `review/${severity}`,
    level: isAgreed ? LEVELS[severity] : "note",
    message: plain(paragraphs.join("\n\n")),
    locations: [{ physicalLocation }],
    ...(dismissed !== undefined && {
      suppressions: [{ kind: "external", status: "accepted", justification: dismissed }],
    }),
    properties: { id, severity, standing, basis: basisOf(finding) },
  };
}

/** In SARIF's plain text, brackets make a link and braces a placeholder. */
function plain(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}

import { coverageInWords } from "../../../present/coding-wording";
import type { Detail } from "../../../protocol/collaboration";
import type { CodeFinding } from "../../../protocol/review";
import { actorName } from "../../../present/wording";
import type { Line } from "../output";
import { paragraphs } from "./ledger";

const STANDINGS = { agreed: "both agree", disputed: "disputed", unjudged: "not judged yet" };

export function findingLines(run: Detail): Line[] {
  const isApproved = run.status === "completed";
  const canFix = isApproved && run.findings.some(({ standing }) => standing === "agreed");
  return paragraphs([
    isApproved ? [] : [`NOT APPROVED: the review is ${run.status}, and this is its list so far.`],
    run.snapshot ? [coverageInWords(run.snapshot)] : [],
    run.findings.length === 0 ? ["No findings."] : [],
    ...run.findings.map((finding) => entryLines(run, finding)),
    canFix ? [`Have them fixed: agent-bridge new --from ${run.id} --watch`] : [],
  ]);
}

function entryLines(run: Detail, finding: CodeFinding): Line[] {
  const { id, file, line, severity, standing, raisedBy, objection } = finding;
  return [
    `${id} ${file}:${line} ${severity} (from ${actorName(run, raisedBy)}, ${STANDINGS[standing]})`,
    { quote: finding.text },
    "  The code:",
    { quote: finding.quote },
    ...(objection === null ? [] : ["  The objection:", { quote: objection }]),
  ];
}

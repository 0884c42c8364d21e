import { basisOf, findingsInBrief, reproductionText } from "../../../present/coding-wording";
import {
  coverageInWords,
  standingOf,
  stands,
  unreadInWords,
} from "../../../present/review-wording";
import { actorName } from "../../../present/wording";
import type { Detail } from "../../../protocol/collaboration";
import type { CodeFinding } from "../../../protocol/review";
import type { Line } from "../output";
import { paragraphs } from "./ledger";

const STANDINGS = {
  agreed: "both agree",
  disputed: "disputed",
  dismissed: "dismissed",
  unjudged: "not judged yet",
};

export function findingLines(run: Detail): Line[] {
  const isApproved = run.status === "completed";
  const canFix = isApproved && run.findings.some(stands);
  return paragraphs([
    isApproved ? [] : [`NOT APPROVED: the review is ${run.status}, and this is its list so far.`],
    run.snapshot ? [coverageInWords(run.snapshot), ...unreadInWords(run.snapshot)] : [],
    [findingsInBrief(run.findings), ...(run.overview === null ? [] : [{ quote: run.overview }])],
    ...run.findings.map((finding) => entryLines(run, finding)),
    canFix
      ? [
          `Have them fixed: agent-bridge new --from ${run.id} --watch`,
          `Dismiss one for good: agent-bridge dismiss ${run.id} FINDING "why"`,
        ]
      : [],
  ]);
}

function entryLines(run: Detail, finding: CodeFinding): Line[] {
  const { id, file, line, severity, raisedBy, objection, reproduction } = finding;
  const origin = finding.foundByBoth ? "found by both" : `from ${actorName(run, raisedBy)}`;
  return [
    `${id} ${file}:${line} ${severity} (${basisOf(finding)}, ${origin}, ${STANDINGS[standingOf(finding)]})`,
    { quote: `${finding.title}\n\n${finding.text}` },
    "  The code:",
    { quote: finding.quote },
    ...(reproduction ? ["  The reproduction:", { quote: reproductionText(reproduction) }] : []),
    ...(objection === null ? [] : ["  The objection:", { quote: objection }]),
  ];
}

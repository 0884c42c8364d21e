import { basisOf, reproductionText } from "../../../daemon/present/coding-wording";
import { traitsOf } from "../../../daemon/present/modes";
import { standingOf, stands, weightOf } from "../../../daemon/present/review-wording";
import { isAtLeast } from "../../../daemon/present/states";
import { actorName, capitalized } from "../../../daemon/present/wording";
import type { Detail } from "../../../daemon/protocol/collaboration";
import type { CodeFinding } from "../../../daemon/protocol/review";
import { icon } from "../../ui/rows";
import type { TreeNode } from "../../ui/tree";
import { findingCounts } from "../comments/items";
import type { ListedFinding } from "./commands";

export function findingStanding(finding: CodeFinding): string {
  return `${weightOf(finding)} · ${finding.file}:${finding.line}`;
}

/** A review's list. What was taken off it stays with the rest of the ledger. */
export function findingNodes(run: Detail): TreeNode[] {
  const { findings } = run;
  const isApproved = run.status === "completed";
  if (!traitsOf(run).isReview || (findings.length === 0 && !isApproved)) return [];
  const node = {
    run,
    row: {
      id: `${run.id}/findings`,
      label: isApproved ? "Review findings" : "Review findings (not approved)",
      description: findingCounts(findings),
      tooltip: ["What the agents approve is this list, not the code."],
      icon: icon("bug"),
      contextValue: isApproved && findings.length > 0 ? "findings" : undefined,
      children: findings.length > 0 ? ("expanded" as const) : undefined,
    },
    load: () => findings.map((finding) => findingNode(run, finding)),
  };
  return [node];
}

function findingNode(run: Detail, finding: CodeFinding): TreeNode & ListedFinding {
  const { id, item, title, text, quote, objection, raisedBy, severity, dismissed } = finding;
  const kind = dismissed === undefined ? "listedFinding" : "dismissedFinding";
  const agreedIcon = isAtLeast(severity, "high")
    ? icon("error", "bad")
    : icon("warning", "warning");
  return {
    listed: { id: run.id, finding: id },
    row: {
      id: `${run.id}/finding/${id}`,
      lead: capitalized(stands(finding) ? severity : standingOf(finding)),
      label: `${id}: ${title}`,
      description: `${finding.file}:${finding.line} · ${basisOf(finding)}`,
      spoken: findingStanding(finding),
      tooltip: [
        `${id}, raised by ${actorName(run, raisedBy)} · ${findingStanding(finding)}`,
        text,
        `“${quote}”`,
        finding.reproduction && reproductionText(finding.reproduction),
        objection && `Objection: ${objection}`,
        dismissed && `You dismissed it: ${dismissed}`,
      ],
      icon: stands(finding) ? agreedIcon : icon(dismissed ? "circle-slash" : "question"),
      contextValue: run.status === "completed" ? kind : undefined,
      onClick: { command: "agentBridge.openItem", argument: { id: run.id, item } },
    },
  };
}

// The bridge writes a review's document itself, so that it says nothing but what is on the record.
import {
  basisOf,
  findingsInBrief,
  reproductionText,
  shortCommit,
} from "../../../present/coding-wording";
import { inlineCode, oneLine } from "../../../present/plain-text";
import { readEarlierInWords, unreadInWords } from "../../../present/review-wording";
import type { LedgerItem } from "../../../protocol/collaboration";
import type { CodeFinding, SnapshotInfo } from "../../../protocol/review";
import { idsOf, openItems } from "../../engine/state/ledger";
import { fenced } from "../../engine/text";
import { codeFindingsOf } from "./findings";

const NAMED_FILES = 200;

interface Review {
  snapshot: Pick<SnapshotInfo, "base" | "commit" | "coverage"> | null;
  ledger: LedgerItem[];
  overview?: string;
}

/** The same whether a finding is agreed or still to be judged, unless `marksUnjudged` is set. */
export function renderReview(
  { snapshot, ledger, overview }: Review,
  marksUnjudged = false,
): string {
  const findings = codeFindingsOf(ledger);
  const caveats = openItems(ledger, "uncertainty").map(({ text }) => blockQuote(text));
  const entries = findings.map((finding) => renderFinding(finding, marksUnjudged));
  const files = renderAddedFiles(findings);
  const covered = { coverage: snapshot?.coverage };
  const unread = [
    ...unreadInWords(covered, (path) => inlineCode(oneLine(path)), NAMED_FILES),
    ...readEarlierInWords(covered),
  ];
  const blocks = [
    `# Review of ${shortCommit(snapshot?.base ?? "")}..${shortCommit(snapshot?.commit ?? "")}`,
    `${findingsInBrief(findings)} What the agents approve is this list, not the code.`,
    ...(overview === undefined ? [] : [blockQuote(overview)]),
    ...(entries.length > 0 ? ["## Findings", ...entries] : []),
    ...(unread.length > 0 ? ["## What this review did not read", ...unread] : []),
    ...(caveats.length > 0 ? ["## The reviewers' caveats", ...caveats] : []),
    ...(files.length > 0 ? ["## Files that the reproductions add", ...files] : []),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function renderFinding(finding: CodeFinding, marksUnjudged: boolean): string {
  const { id, title, severity, file, line, quote, text, objection, reproduction } = finding;
  const marks = [
    severity,
    basisOf(finding),
    finding.foundByBoth && "found by both",
    finding.carriedFrom && "still open from an earlier review",
    finding.standing === "disputed" && "DISPUTED",
    finding.standing === "unjudged" && marksUnjudged && "not judged by the other agent",
  ];
  return [
    `### ${id}. ${title.replace(/[\\`*_[\]<>&#~|]/g, "\\$&")}`,
    `${inlineCode(`${file}:${line}`)} (${marks.filter(Boolean).join(", ")})`,
    blockQuote(text),
    fenced(quote),
    ...(reproduction ? ["Agent Bridge ran this:", fenced(reproductionText(reproduction))] : []),
    ...(objection === null ? [] : ["The other agent objects:", blockQuote(objection)]),
  ].join("\n\n");
}

function blockQuote(words: string): string {
  return words.replace(/^/gm, "> ");
}

/** Several reproductions often share a file, which then stands once. */
function renderAddedFiles(findings: CodeFinding[]): string[] {
  const added = findings.flatMap(({ id, reproduction }) =>
    (reproduction?.files ?? []).map((file) => ({ id, ...file })),
  );
  return added.flatMap((file) => {
    const same = added.filter(
      ({ path, content }) => path === file.path && content === file.content,
    );
    if (same[0] !== file) return [];
    return [`The file ${inlineCode(file.path)}, of ${idsOf(same)}:`, fenced(file.content)];
  });
}

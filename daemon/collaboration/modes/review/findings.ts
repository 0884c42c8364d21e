import { shortCommit } from "../../../present/coding-wording";
import type { LedgerItem, Scope, Seat } from "../../../protocol/collaboration";
import { type CodeFinding, severitySchema, type SnapshotInfo } from "../../../protocol/review";
import { openItems } from "../../engine/state/ledger";
import { fenced } from "../../engine/text";

export const REVIEW_SCOPE: Scope = {
  questions: ["What in this change is wrong, unsafe or incomplete?"],
  sections: [],
  criteria: [
    "Each finding is a real fault that this change brings in or should have mended, and says how it shows.",
    "No fault is listed twice, and matters of taste are left out.",
    "Severity: critical loses data or breaches security; high breaks ordinary use; medium breaks rarer cases; low is worth mending but harms nobody yet.",
  ],
};

/** The list that the seats are asked to approve, the gravest first. */
export function codeFindingsOf(ledger: LedgerItem[]): CodeFinding[] {
  const rank = ({ severity }: CodeFinding) => severitySchema.options.indexOf(severity);
  return openItems(ledger, "problem")
    .flatMap(toCodeFinding)
    .sort((one, other) => rank(other) - rank(one));
}

function toCodeFinding({ id, anchor, assessment, text, raisedBy }: LedgerItem): CodeFinding[] {
  if (!anchor?.file || !assessment) return [];
  const { line, quote } = anchor;
  return [
    { id, file: anchor.file.path, line, quote, text, raisedBy: raisedBy as Seat, ...assessment },
  ];
}

/** The bridge writes the document itself, so that it cannot say anything but what the list holds. */
export function renderList(
  { base, commit }: Pick<SnapshotInfo, "base" | "commit">,
  findings: CodeFinding[],
): string {
  const section = (title: string, standing: CodeFinding["standing"]) => {
    const entries = findings.filter((finding) => finding.standing === standing).map(renderFinding);
    return [`## ${title}`, ...(entries.length > 0 ? entries : ["None."])];
  };
  const isJudged = findings.every(({ standing }) => standing !== "unjudged");
  const blocks = [
    `# Review of ${shortCommit(base ?? "")}..${shortCommit(commit)}`,
    "What the agents approve is this list, not the code.",
    ...section("Findings that both stand behind", "agreed"),
    ...section("Disputed", "disputed"),
    ...(isJudged ? [] : section("Not judged by the other seat", "unjudged")),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function renderFinding({ id, severity, file, line, quote, text, objection }: CodeFinding): string {
  const blockQuote = (words: string) => words.replace(/^/gm, "> ");
  return [
    `### ${id}: ${severity}`,
    blockQuote(text),
    fenced(`${file}:${line}\n${quote}`),
    ...(objection === null ? [] : ["The other agent objects:", blockQuote(objection)]),
  ].join("\n\n");
}

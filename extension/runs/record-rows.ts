// The rows for what a run has put on the record: its gate, versions, ledger and evidence.
import type * as vscode from "vscode";
import { basisOf, reproductionText } from "../../daemon/present/coding-wording";
import { traitsOf } from "../../daemon/present/modes";
import { actorName, counted, dateAndTime, VERDICTS } from "../../daemon/present/wording";
import type {
  Detail,
  Evidence,
  GateCheck,
  LedgerItem,
  Summary,
  VersionInfo,
} from "../../daemon/protocol/collaboration";
import { icon } from "../ui/rows";
import { group, type TreeNode } from "../ui/tree";
import { itemStanding, kindName, waitsForUser } from "./comments/items";
import { type Citation, deletes } from "./findings/cited-file";

export interface VersionNode extends TreeNode {
  run: Summary;
  version: number;
}

export interface EvidenceNode extends TreeNode {
  source: string;
}

const LEDGER_GROUPS: { label: string; icon: string; kinds: LedgerItem["kind"][] }[] = [
  { label: "Findings taken off the list", icon: "bug", kinds: ["problem"] },
  { label: "Findings", icon: "bug", kinds: ["finding"] },
  { label: "Disagreements", icon: "law", kinds: ["disagreement"] },
  { label: "Comments", icon: "feedback", kinds: ["comment"] },
  { label: "Questions and notes", icon: "note", kinds: ["question", "task", "uncertainty"] },
];

export function questionNodes(run: Detail): TreeNode[] {
  return run.ledger.filter((item) => waitsForUser(run, item)).map((item) => itemNode(run, item));
}

export function gateNodes(run: Detail): TreeNode[] {
  const failing = run.gate.filter(({ passed }) => !passed);
  const total = run.gate.length;
  const blocking = `blocked by ${failing.length} of ${total} checks`;
  return group(
    {
      id: `${run.id}/gate`,
      label: "Gate",
      description: failing.length === 0 ? `all ${total} checks passed` : blocking,
      tooltip: ["There is an approved result only when every check passes."],
      icon: icon("checklist"),
    },
    [...failing, ...run.gate.filter(({ passed }) => passed)].map((check) => checkNode(run, check)),
  );
}

function checkNode(run: Detail, { name, title, passed, todos }: GateCheck): TreeNode {
  const id = `${run.id}/gate/${name}/${passed}`;
  const todoRows = todos.map(({ seat, text }, index) => ({
    id: `${id}/${index}`,
    label: `${actorName(run, seat)}: ${text}`,
    icon: icon("blank"),
  }));
  return {
    row: {
      id,
      lead: passed ? undefined : "Not yet",
      label: title,
      spoken: passed ? undefined : "not yet",
      icon: passed ? icon("pass", "good") : icon("circle-large-outline", "warning"),
      children: passed ? undefined : "expanded",
    },
    load: () => todoRows.map((row) => ({ row })),
  };
}

export function versionNodes(run: Detail): TreeNode[] {
  return group(
    {
      id: `${run.id}/versions`,
      label: run.code ? "Versions of the description" : "Versions",
      description: String(run.versions.length),
      icon: icon("versions"),
      children: "expanded",
    },
    run.versions.toReversed().map((version) => versionNode(run, version)),
  );
}

function versionNode(run: Detail, info: VersionInfo): VersionNode {
  const { version, author, reason, createdAt, sha256 } = info;
  const name = actorName(run, author);
  const verdicts = run.verdicts
    .filter((verdict) => verdict.version === version)
    .map(
      ({ seat, verdict, round, summary }) =>
        `Round ${round}: ${actorName(run, seat)} ${VERDICTS[verdict]}. ${summary}`,
    );
  return {
    run,
    version,
    row: {
      id: `${run.id}/v${version}`,
      label: `v${version}`,
      description: traitsOf(run).isReview ? reason : `${name}: ${reason}`,
      tooltip: [reason, ...verdicts, `${name}, ${dateAndTime(createdAt)}\nSHA-256 ${sha256}`],
      icon: icon("diff"),
      contextValue: run.versions.length > 1 ? "version" : undefined,
      onClick: { command: "agentBridge.openVersion", argument: { id: run.id, version } },
    },
  };
}

/** A coding run's task. Nobody closes these, so they are not counted as open. */
export function toFixNodes(run: Detail): TreeNode[] {
  const items = run.code ? run.ledger.filter(isStandingProblem) : [];
  return group(
    {
      id: `${run.id}/to-fix`,
      label: "Asked to fix",
      description: `${counted(items.length, "finding")} of the review`,
      icon: icon("bug"),
      children: "expanded",
    },
    items.map((item) => itemNode(run, item)),
  );
}

/** These have rows of their own: a review's list, or what a coding run is asked to fix. */
function isStandingProblem({ kind, status }: LedgerItem): boolean {
  return kind === "problem" && status === "open";
}

export function ledgerNodes(run: Detail): TreeNode[] {
  return LEDGER_GROUPS.flatMap(({ label, kinds, icon: iconName }) => {
    const items = run.ledger.filter(
      (item) => kinds.includes(item.kind) && !waitsForUser(run, item) && !isStandingProblem(item),
    );
    const open = items.filter(({ status }) => status === "open");
    const settled = items.filter(({ status }) => status !== "open");
    const counts = [
      open.length > 0 && `${open.length} open`,
      settled.length > 0 && `${settled.length} settled`,
    ];
    return group(
      {
        id: `${run.id}/${label}`,
        label,
        description: counts.filter(Boolean).join(", "),
        icon: icon(iconName),
        children: open.length > 0 ? "expanded" : "collapsed",
      },
      [...open, ...settled].map((item) => itemNode(run, item)),
    );
  });
}

function itemIcon(run: Detail, item: LedgerItem): vscode.ThemeIcon {
  if (waitsForUser(run, item)) return icon("question", "warning");
  if (item.status === "closed") return icon("check", "good");
  return item.blocking || item.status === "dissent" ? icon("warning", "warning") : icon("comment");
}

function leadOf(run: Detail, item: LedgerItem): string | undefined {
  if (waitsForUser(run, item)) return "Waiting";
  if (item.status === "dissent") return "Dissent";
  return item.status === "open" && item.blocking ? "Blocking" : undefined;
}

function itemNode(run: Detail, item: LedgerItem): TreeNode {
  const standing = `${actorName(run, item.raisedBy)} · ${itemStanding(run, item)}`;
  return {
    row: {
      id: `${run.id}/item/${item.id}/${waitsForUser(run, item)}`,
      lead: leadOf(run, item),
      label: `${item.id}: ${item.text}`,
      description: standing,
      tooltip: [`${item.id} ${kindName(item)} · ${standing}`, item.text, item.resolution],
      icon: itemIcon(run, item),
      onClick: { command: "agentBridge.openItem", argument: { id: run.id, item: item.id } },
    },
  };
}

export function evidenceNodes(run: Detail): TreeNode[] {
  const supported = run.evidence.filter(isSupported);
  return group(
    {
      id: `${run.id}/evidence`,
      label: "Evidence",
      description: `${supported.length} of ${run.evidence.length} checked`,
      icon: icon("library"),
    },
    run.evidence.map((piece) => evidenceNode(run, piece)),
  );
}

function isSupported({ check, quoteChecked }: Evidence): boolean {
  return check ? check.result === "supported" : quoteChecked;
}

function evidenceNode(run: Detail, piece: Evidence): EvidenceNode {
  const { id, claim, source, quote, check, addedBy } = piece;
  const unchecked = piece.quoteChecked ? "the quotation is in the source" : "not checked yet";
  const checked = check ? `${check.result}, says ${actorName(run, check.by)}` : unchecked;
  const opened = piece.researched ? "opened the source" : "was not seen to open the source";
  const checkedIcon = isSupported(piece) ? icon("pass", "good") : icon("warning", "warning");
  const citation = citationOf(run, piece);
  return {
    source,
    row: {
      id: `${run.id}/evidence/${id}`,
      label: `${id}: ${claim}`,
      description: run.snapshot ? `${basisOf(piece)} · ${checked}` : checked,
      tooltip: [
        claim,
        `“${quote}”\n${source}`,
        `Added by ${actorName(run, addedBy)}, which ${opened}.`,
        piece.reproduction && reproductionText(piece.reproduction),
        check && `${checked}: ${check.note}`,
      ],
      icon: check || piece.quoteChecked ? checkedIcon : icon("circle-large-outline"),
      contextValue: /^https?:\/\//i.test(source) ? "webEvidence" : undefined,
      onClick: citation && { command: "agentBridge.openCitedFile", argument: citation },
    },
  };
}

function citationOf(run: Detail, { file, quote }: Evidence): Citation | undefined {
  const repository = (run.snapshot ?? run.code)?.repository;
  if (!file || !repository) return undefined;
  return { ...file, repository, quote, deletedIn: deletes(run, file.path) ? run.id : undefined };
}

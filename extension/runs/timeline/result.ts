// What a run that has ended opens on.
import {
  adoptionInWords,
  findingsInBrief,
  reproductionText,
  sizeOfChange,
} from "../../../daemon/present/coding-wording";
import { traitsOf } from "../../../daemon/present/modes";
import { coverageInWords, stands, weightOf } from "../../../daemon/present/review-wording";
import { describeRun } from "../../../daemon/present/run";
import { isAtLeast } from "../../../daemon/present/states";
import { actorName, counted } from "../../../daemon/present/wording";
import type { ChangedFile } from "../../../daemon/protocol/coding";
import type { Detail } from "../../../daemon/protocol/collaboration";
import type { CodeFinding } from "../../../daemon/protocol/review";
import type { Action, Card, Fact } from "../../ui/pages/messages";
import type { Links, RunRecord } from "./entries";

const LISTED_FILES = 30;

export function resultCards({ run, result }: RunRecord, links: Links, next: Action[]): Card[] {
  const { isApproved, headline, blocker } = describeRun(run);
  const commit = isApproved && run.code ? ` and commit ${run.code.commit.slice(0, 7)}` : "";
  const outcome: Card = {
    key: "outcome",
    title: headline + commit,
    text: blocker ?? undefined,
    tone: isApproved ? "good" : "warning",
    facts: factsOf(run),
    actions: next,
  };
  if (traitsOf(run).isReview) return [outcome, ...reviewCards(run, links)];
  if (result === undefined) return [outcome];
  const files = run.code?.files ?? [];
  const work: Card = {
    key: "result",
    title: run.code ? `The change, in ${counted(files.length, "file")}` : "The answer",
    badge: isApproved ? undefined : { text: "not approved", tone: "warning" },
    text: result,
    isMarkdown: true,
    list: run.code ? files.slice(0, LISTED_FILES).map((file) => fileLine(file, links)) : undefined,
    notes: files.length > LISTED_FILES ? ["Open Changes shows the other files too."] : [],
  };
  return [outcome, work];
}

export function factsOf(run: Detail): Fact[] {
  const { tested, caveats, account } = describeRun(run);
  const { code, snapshot, challenge } = run;
  const isListed = traitsOf(run).isReview && run.status === "completed";
  const facts: Fact[] = [
    { name: "Findings", lines: isListed ? [findingsInBrief(run.findings)] : [] },
    { name: "Scope", lines: isListed && snapshot ? [coverageInWords(snapshot)] : [] },
    { name: "Tests", lines: tested === null ? [] : [tested] },
    { name: "Second agent", lines: account.filter((line) => line === challenge) },
    { name: "Caveats", lines: caveats, tone: "warning" },
    { name: "Cost", lines: account.filter((line) => line !== challenge) },
    { name: "Adopted", lines: code?.adoptions.map((each) => `${adoptionInWords(each)}.`) ?? [] },
  ];
  return facts.filter(({ lines }) => lines.length > 0);
}

function fileLine(file: ChangedFile, links: Links) {
  return { action: links.change(file), detail: `${file.status} · ${sizeOfChange(file)}` };
}

function reviewCards(run: Detail, links: Links): Card[] {
  const { overview: text, findings } = run;
  const overview = text ? [{ key: "result", title: "Overview", text, isMarkdown: true }] : [];
  return [...overview, ...findings.map((finding) => findingCard(run, finding, links))];
}

function findingCard(run: Detail, finding: CodeFinding, links: Links): Card {
  const { id, file, line, quote, severity, objection, dismissed, reproduction } = finding;
  const weight = isAtLeast(severity, "high") ? "bad" : "warning";
  const tone = stands(finding) ? weight : "muted";
  const objector = actorName(run, finding.raisedBy === "peer" ? "initiator" : "peer");
  const approval = run.status === "completed" ? "" : ", not approved";
  return {
    key: `finding/${id}`,
    title: `${id}: ${finding.title}`,
    badge: { text: weightOf(finding) + approval, tone },
    tone,
    text: finding.text,
    isMarkdown: true,
    code: [quote, reproduction && reproductionText(reproduction)].filter(Boolean).join("\n\n"),
    list: [{ action: links.item({ id: finding.item }, `${file}:${line}`) }],
    replies: [
      ...(objection ? [{ author: objector, text: objection }] : []),
      ...(dismissed === undefined ? [] : [{ author: "you", text: `Dismissed: ${dismissed}` }]),
    ],
  };
}

import { basename } from "node:path";
import {
  basisOf,
  findingsInBrief,
  outcomeInWords,
  sizeOfChange,
} from "../../../present/coding-wording";
import { traitsOf } from "../../../present/modes";
import { excerpt } from "../../../present/plain-text";
import { coverageInWords, standingOf, stands } from "../../../present/review-wording";
import { counted } from "../../../present/wording";
import type { CodeDetail } from "../../../protocol/coding";
import type { Detail, Summary } from "../../../protocol/collaboration";
import type { CodeFinding } from "../../../protocol/review";
import type { OutgoingMessage } from "../outbox";
import { code, paragraphs, quoted } from "../text/format";
import { splitMarkdown } from "../text/split";
import { actionsText, headlineText, oneLine, warningsOf } from "./wording";

const SHOWN_RESULT_CHARS = 6000;
const SHOWN_FILES = 10;
const SHOWN_FINDINGS = 10;

type EndedRun = Summary & Partial<Pick<Detail, "code" | "findings" | "snapshot" | "overview">>;

/** The file carries the stored content, so it is the approved text whatever is on disk by then. */
export function resultOf(
  run: EndedRun,
  artifact: { path: string; content: string },
): Pick<OutgoingMessage, "text" | "files"> {
  const name = basename(artifact.path);
  const { isReview } = traitsOf(run);
  const findings = isReview && run.status === "completed" ? run.findings : undefined;
  const text = paragraphs(
    headlineText(run),
    run.code && changeText(run.code, Boolean(run.tested)),
    isReview && run.snapshot && coverageInWords(run.snapshot),
    warningsOf(run),
    actionsText(run),
    findings?.[0] &&
      `To choose which are fixed, reply as in ${code(`!collab --finding ${findings[0].id}`)}.`,
    findings ? findingsText(findings, run.overview, name) : openingOf(artifact.content, name),
  );
  return { text, files: [{ name, content: artifact.content }] };
}

function openingOf(content: string, name: string): string {
  const [opening, ...rest] = splitMarkdown(content, SHOWN_RESULT_CHARS);
  return paragraphs(rest.length > 0 && `Here is the start of ${code(name)}.`, "---", opening);
}

function changeText(
  { files, runs, commit, testCommand }: CodeDetail,
  isExplained: boolean,
): string {
  const total = (kind: "addedLines" | "removedLines") =>
    files.reduce((sum, file) => sum + file[kind], 0);
  const size = `${counted(files.length, "file")} changed, +${total("addedLines")} −${total("removedLines")}`;
  const test = runs.findLast((run) => run.purpose === "gate" && run.commit === commit);
  const command = code(testCommand);
  const outcome = test
    ? `${command}: **${outcomeInWords(test)}**`
    : `${command} has not been run on this change`;
  const tests = isExplained ? `the test command is ${command}` : outcome;
  const lines = files
    .slice(0, SHOWN_FILES)
    .map((file) => `- ${code(file.path)} ${sizeOfChange(file)}`);
  if (files.length > SHOWN_FILES) lines.push(`- and ${files.length - SHOWN_FILES} more`);
  return paragraphs(`${size}; ${tests}.`, lines.join("\n"));
}

/** Short blocks that wrap: a phone scrolls tables and code blocks sideways. */
function findingsText(
  findings: CodeFinding[],
  overview: EndedRun["overview"],
  fileName: string,
): string {
  const hidden = findings.length - SHOWN_FINDINGS;
  return paragraphs(
    "---",
    `**${findingsInBrief(findings)}**`,
    overview && quoted(overview),
    ...findings.slice(0, SHOWN_FINDINGS).map(findingText),
    hidden > 0 && `${code(fileName)} has ${hidden} more.`,
  );
}

function findingText(finding: CodeFinding): string {
  const { id, title, severity, file, line, quote, text, objection } = finding;
  return paragraphs(
    `**${id} · ${oneLine(title)}**`,
    `${severity} · ${basisOf(finding)}${stands(finding) ? "" : ` · **${standingOf(finding)}**`} · ${code(`${file}:${line}`)}`,
    code(excerpt(quote, 160)),
    quoted(excerpt(text, 500)),
    objection !== null && quoted(`**Objection:** ${excerpt(objection, 300)}`),
  );
}

import { basename } from "node:path";
import type { CodeDetail, CommandRun } from "../../../protocol/coding";
import { coverageInWords } from "../../../protocol/coding-wording";
import type { Detail, Summary } from "../../../protocol/collaboration";
import { excerpt } from "../../../protocol/plain-text";
import type { CodeFinding } from "../../../protocol/review";
import { counted, pairName } from "../../../protocol/wording";
import type { OutgoingMessage } from "../outbox";
import { code, paragraphs, quoted } from "../text/format";
import { splitMarkdown } from "../text/split";
import { warningsOf } from "./wording";

const SHOWN_RESULT_CHARS = 6000;
const SHOWN_FILES = 10;
const SHOWN_FINDINGS = 10;

const TEST_OUTCOMES: Record<CommandRun["outcome"], string> = {
  running: "is still running",
  passed: "passed",
  failed: "**failed**",
  no_tests: "**found no tests**",
  timed_out: "**timed out**",
  interrupted: "was interrupted",
};

type EndedRun = Summary & Partial<Pick<Detail, "code" | "findings" | "snapshot">>;

/** The file carries the stored content, so it is the approved text whatever is on disk by then. */
export function resultOf(
  run: EndedRun,
  artifact: { path: string; content: string },
): Pick<OutgoingMessage, "text" | "files"> {
  const name = basename(artifact.path);
  const isCompleted = run.status === "completed";
  const findings = isCompleted && run.mode === "review" ? run.findings : undefined;
  const text = paragraphs(
    isCompleted ? approvalText(run) : bestEffortText(run),
    run.code && changeText(run.code),
    run.mode === "review" && run.snapshot && coverageInWords(run.snapshot),
    warningsOf(run),
    isCompleted && nextSteps(run),
    findings ? findingsText(findings, name) : openingOf(artifact.content, name),
  );
  return { text, files: [{ name, content: artifact.content }] };
}

function approvalText(run: Summary): string {
  const what =
    run.mode === "review" ? "this list of findings, not the code" : `version ${run.draftVersion}`;
  const emoji = run.mode === "review" ? ":mag:" : ":white_check_mark:";
  return `${emoji} **Both agents approved** ${what} (${pairName(run)}).`;
}

function bestEffortText({ cause }: Summary): string {
  return paragraphs(
    ":warning: **Best effort, NOT approved.**",
    cause && quoted(cause.message),
    "Reply `!collab continue` to go on with a renewed budget, or `!collab cancel`.",
  );
}

function nextSteps({ id, mode, findings }: EndedRun): string | undefined {
  const followUp = "For one more thing, reply `!collab --from` and say what.";
  if (mode === "report") return followUp;
  if (mode === "collaborative_coding") {
    const adopt = `\`!collab adopt\` or ${code(`agent-bridge adopt ${id}`)}`;
    return `Your checkout is untouched: ${adopt} makes it a branch. ${followUp}`;
  }
  const [gravest] = findings ?? [];
  if (!gravest) return undefined;
  const chosen = code(`!collab --finding ${gravest.id}`);
  return findings?.some(({ standing }) => standing === "agreed")
    ? `Reply \`!collab --from\` to have the agreed ones fixed, or choose, as in ${chosen}.`
    : `To have one fixed all the same, reply as in ${chosen}.`;
}

function openingOf(content: string, name: string): string {
  const [opening, ...rest] = splitMarkdown(content, SHOWN_RESULT_CHARS);
  return paragraphs(rest.length > 0 && `Here is the start of ${code(name)}.`, "---", opening);
}

function changeText({ files, runs, commit, testCommand }: CodeDetail): string {
  const total = (kind: "addedLines" | "removedLines") =>
    files.reduce((sum, file) => sum + file[kind], 0);
  const size = `${counted(files.length, "file")} changed, +${total("addedLines")} −${total("removedLines")}`;
  const test = runs.findLast((run) => run.purpose === "gate" && run.commit === commit);
  const outcome = test ? TEST_OUTCOMES[test.outcome] : "has not been run on this change";
  const lines = files
    .slice(0, SHOWN_FILES)
    .map(({ path, binary, addedLines, removedLines }) =>
      binary ? `- ${code(path)} binary` : `- ${code(path)} +${addedLines} −${removedLines}`,
    );
  if (files.length > SHOWN_FILES) lines.push(`- and ${files.length - SHOWN_FILES} more`);
  return paragraphs(`${size}; ${code(testCommand)} ${outcome}.`, lines.join("\n"));
}

/** Short blocks that wrap: a phone scrolls tables and code blocks sideways. */
function findingsText(findings: CodeFinding[], fileName: string): string {
  if (findings.length === 0) return "**No findings.**";
  const agreed = findings.filter(({ standing }) => standing === "agreed");
  const disputed = findings.filter(({ standing }) => standing !== "agreed");
  const hidden = findings.length - SHOWN_FINDINGS;
  return paragraphs(
    "---",
    `**${counted(findings.length, "finding")}:** ${agreed.length} agreed, ${disputed.length} disputed.`,
    ...[...agreed, ...disputed].slice(0, SHOWN_FINDINGS).map(findingText),
    hidden > 0 && `${code(fileName)} has ${hidden} more.`,
  );
}

function findingText(finding: CodeFinding): string {
  const { id, severity, standing, file, line, quote, text, objection } = finding;
  return paragraphs(
    `**${id} · ${severity}${standing === "agreed" ? "" : " · disputed"}** ${code(`${file}:${line}`)}`,
    code(excerpt(quote, 160)),
    quoted(excerpt(text, 500)),
    objection !== null && quoted(`**Objection:** ${excerpt(objection, 300)}`),
  );
}

import { basisOf, reproductionText } from "../../../present/coding-wording";
import { inlineCode } from "../../../present/plain-text";
import type { Evidence, GateCheck } from "../../../protocol/collaboration";
import { citationsIn, findSection, sectionsOf, titleKey } from "../../engine/draft/outline";
import type { Candidate } from "../../engine/gate/candidate";
import { check } from "../../engine/gate/check";
import { findById } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import { fenced } from "../../engine/text";

const TITLE = "Evidence, as recorded by Agent Bridge";
const BEFORE_HEADING = new RegExp(`^(?=## ${TITLE}$)`, "m");
const WHERE_FILES_ARE = "The added files are in `evidence/`, in the run's folder.";

/** A report on a repository ends with its cited evidence, and how each piece is known. */
export function withEvidenceList({ snapshot, evidence, run }: State, content: string): string {
  if (!snapshot || run.depth === undefined) return content;
  // In parts, because markup that is left open before a list would hide its heading.
  const own = content.split(BEFORE_HEADING).map(withoutLists).join("");
  const cited = citationsIn(own).flatMap((id) => findById(evidence, id) ?? []);
  if (cited.length === 0) return own;
  const hasFiles = cited.some(({ reproduction }) => reproduction?.files.length);
  const list = [...cited.map(renderEvidence), ...(hasFiles ? [WHERE_FILES_ARE] : [])];
  return `${[own.trimEnd(), `## ${TITLE}`, ...list].join("\n\n")}\n`;
}

/** Nothing, unless the draft has the list and a reader would not see it. */
export function evidenceListChecks({ synthesizer: seat }: Candidate, content: string): GateCheck[] {
  const isHidden = BEFORE_HEADING.test(content) && !findSection(sectionsOf(content), TITLE);
  const text =
    "Your draft leaves a code block or an HTML element open, which hides the list of evidence at its end. Close it, or put the tag in backticks.";
  return isHidden
    ? [check("evidence_list", "The list of evidence can be read", [{ seat, text }])]
    : [];
}

function withoutLists(content: string): string {
  const listKey = titleKey(TITLE);
  return sectionsOf(content)
    .filter(({ key }) => key === listKey)
    .reduce((text, { source }) => text.replace(source, ""), content);
}

function renderEvidence(piece: Evidence): string {
  const line = `[${piece.id}] ${inlineCode(piece.source)}: ${basisOf(piece)}.`;
  return piece.reproduction ? `${line}\n\n${fenced(reproductionText(piece.reproduction))}` : line;
}

import { basisOf, reproductionText } from "../../../present/coding-wording";
import { inlineCode } from "../../../present/plain-text";
import type { Evidence } from "../../../protocol/collaboration";
import { citationsIn, sectionsOf, titleKey } from "../../engine/draft/outline";
import { findById } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import { fenced } from "../../engine/text";

const TITLE = "Evidence, as recorded by Agent Bridge";
const WHERE_FILES_ARE = "The added files are in `evidence/`, in the run's folder.";

/** A report on a repository ends with its cited evidence, and how each piece is known. */
export function withEvidenceList({ snapshot, evidence, run }: State, content: string): string {
  if (!snapshot || run.depth === undefined) return content;
  const own = sectionsOf(content)
    .filter(({ title }) => titleKey(title) === titleKey(TITLE))
    .reduce((text, { source }) => text.replace(source, ""), content);
  const cited = citationsIn(own).flatMap((id) => findById(evidence, id) ?? []);
  if (cited.length === 0) return own;
  const hasFiles = cited.some(({ reproduction }) => reproduction?.files.length);
  const list = [...cited.map(renderEvidence), ...(hasFiles ? [WHERE_FILES_ARE] : [])];
  return `${[own.trimEnd(), `## ${TITLE}`, ...list].join("\n\n")}\n`;
}

function renderEvidence(piece: Evidence): string {
  const line = `[${piece.id}] ${inlineCode(piece.source)}: ${basisOf(piece)}.`;
  return piece.reproduction ? `${line}\n\n${fenced(reproductionText(piece.reproduction))}` : line;
}

import { basisOf, reproductionText } from "../../../present/coding-wording";
import { inlineCode } from "../../../present/plain-text";
import type { Evidence } from "../../../protocol/collaboration";
import { citationsIn, findSection, sectionsOf } from "../../engine/draft/outline";
import { renderAddedFiles } from "../../engine/snapshot/describe";
import { findById } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import { fenced } from "../../engine/text";

const TITLE = "Evidence, as recorded by Agent Bridge";

/** A report on a repository ends with its cited evidence, and how each piece is known. */
export function withEvidenceList({ snapshot, evidence, run }: State, content: string): string {
  if (!snapshot || run.depth === undefined) return content;
  const earlier = findSection(sectionsOf(content), TITLE)?.source;
  const own = earlier === undefined ? content : content.replace(earlier, "");
  const cited = citationsIn(own).flatMap((id) => findById(evidence, id) ?? []);
  if (cited.length === 0) return own;
  const list = [...cited.map(renderEvidence), ...renderAddedFiles(cited)];
  return `${[own.trimEnd(), `## ${TITLE}`, ...list].join("\n\n")}\n`;
}

function renderEvidence(piece: Evidence): string {
  const line = `[${piece.id}] ${inlineCode(piece.source)}: ${basisOf(piece)}.`;
  return piece.reproduction ? `${line}\n\n${fenced(reproductionText(piece.reproduction))}` : line;
}

import type { Evidence, GateCheck, Seat } from "../../../protocol/collaboration";
import {
  citationsIn,
  findSection,
  sectionsOf,
  visibleText,
  visibleWithoutSpaces,
} from "../draft/outline";
import type { Candidate } from "../gate/candidate";
import { check, type Todo } from "../gate/check";
import { onLongTexts } from "../long-text";
import { isShort, otherSeat } from "../state/records";
import { quoted, withoutSpaces } from "../text";

export function textChecks(candidate: Candidate, content: string): GateCheck[] {
  const citations = candidate.requireEvidence
    ? [check("citations", "Cited evidence was cross-checked", citationTodos(candidate, content))]
    : [];
  return [
    check("sections", "The required sections are present", sectionTodos(candidate, content)),
    ...citations,
    check("caveats", "Uncertainty and dissent stand in the draft", caveatTodos(candidate, content)),
  ];
}

function sectionTodos({ scope, synthesizer: seat, depth }: Candidate, content: string): Todo[] {
  if (!scope) return [{ seat, text: "Agree on the scope." }];
  const tool = isShort({ depth }) ? "draft_submit" : "draft_write";
  if (content.trim() === "") return [{ seat, text: `Write the draft with ${tool}.` }];

  const sections = sectionsOf(content);
  return scope.sections
    .filter((title) => findSection(sections, title)?.isEmpty ?? true)
    .map((title) => ({ seat, text: `Add the heading ${quoted(title)}, with text under it.` }));
}

function citationTodos({ evidence, synthesizer: seat }: Candidate, content: string): Todo[] {
  const cited = citationsIn(content);
  if (cited.length === 0) {
    return [{ seat, text: "Cite evidence in the draft, as [E1]. Record it with evidence_add." }];
  }
  const sources = evidence.filter(({ id }) => cited.includes(id)).map(({ source }) => source);
  const named = sourcesNamedIn(content, ...sources);
  return cited.flatMap((id) => {
    const piece = evidence.find((candidate) => candidate.id === id);
    if (piece) return citedEvidenceTodos(piece, seat, named.includes(piece.source));
    const text = `The draft cites [${id}], which does not exist. Correct it, or put it in backticks if it is no citation.`;
    return [{ seat, text }];
  });
}

const sourcesNamedIn = onLongTexts("sourcesNamedIn", (content: string, ...sources: string[]) => {
  // A link's target is not among the visible words, but a reader can follow it.
  const written = content.replace(/<!--[^]*?(-->|$)/g, "");
  const readable = visibleWithoutSpaces(content);
  return sources.filter(
    (source) => written.includes(source) || readable.includes(withoutSpaces(source)),
  );
});

function citedEvidenceTodos(piece: Evidence, author: Seat, isSourceNamed: boolean): Todo[] {
  const { id, source } = piece;
  const checker = otherSeat(piece.addedBy);
  if (piece.check?.by === checker && piece.check.result !== "supported") {
    const text = `The draft cites [${id}], which was checked as ${piece.check.result}: ${quoted(piece.check.note)}. Remove the citation, or replace it with better evidence.`;
    return [{ seat: author, text }];
  }

  const todos: Todo[] = [];
  if (piece.check?.by !== checker && !piece.quoteChecked) {
    const text = `Check ${id}, which the draft cites, against its source with evidence_check.`;
    todos.push({ seat: checker, text });
  }
  // The result is read without the evidence list, so a bare [E1] would tell its reader nothing.
  if (!isSourceNamed) {
    const text = `Name the source of [${id}] in the draft, for example with the line ${quoted(`- [${id}] ${source}`)} under a Sources heading.`;
    todos.push({ seat: author, text });
  }
  return todos;
}

function caveatTodos({ ledger, synthesizer: seat }: Candidate, content: string): Todo[] {
  const readable = visibleWithoutSpaces(content);
  return ledger.flatMap((item) => {
    const isUncertain = item.kind === "uncertainty" && item.status === "open";
    if (!isUncertain && item.status !== "dissent") return [];

    const words = isUncertain ? item.text : (item.resolution ?? item.text);
    if (readable.includes(withoutSpaces(visibleText(words) || words))) return [];
    const what = isUncertain ? "uncertainty" : "dissent on";
    return [{ seat, text: `State the ${what} ${item.id} word for word: ${quoted(words)}` }];
  });
}

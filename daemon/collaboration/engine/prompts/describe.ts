import { sha256 } from "../../../host/sha256";
import type {
  Actor,
  Decision,
  Evidence,
  LedgerItem,
  Message,
  Scope,
  Seat,
} from "../../../protocol/collaboration";
import type { Reproduction } from "../../../protocol/review";
import type { State } from "../state/records";
import { bullets, fenced, quoted } from "../text";

// Everything that an agent or the user wrote is fenced or quoted, so it cannot pose as our words.

function who(actor: Actor, reader: Seat): string {
  if (actor === "user" || actor === "bridge") return `the ${actor}`;
  return actor === reader ? "you" : "your peer";
}

export function describeScope({ questions, sections, criteria }: Scope): string {
  return [
    ...(questions.length > 0 ? [`Scope. Questions:\n${bullets(questions.map(quoted))}`] : []),
    ...(sections.length > 0 ? [`Required headings: ${sections.map(quoted).join(", ")}`] : []),
    `Quality criteria:\n${bullets(criteria.map(quoted))}`,
  ].join("\n");
}

export function describeMessage(message: Message, reader: Seat): string {
  const reply = message.replyTo === null ? "" : `, in reply to ${message.replyTo}`;
  const heading = `Message ${message.id}: ${message.kind} from ${who(message.author, reader)}${reply}`;
  return `${heading}\n${fenced(message.text)}`;
}

export function describeEvidence(piece: Evidence, reader: Seat): string {
  const opened = (researched: boolean) =>
    researched || piece.quoteChecked ? "source opened" : "not known to be opened";
  const { check } = piece;
  return [
    `Evidence ${piece.id}, added by ${who(piece.addedBy, reader)} (${opened(piece.researched)})`,
    `  claim: ${quoted(piece.claim)}`,
    `  source: ${quoted(piece.source)}`,
    `  quote: ${quoted(piece.quote)}`,
    ...(piece.reproduction ? [describeReproduction(piece.reproduction)] : []),
    check
      ? `  checked as ${check.result} (${opened(check.researched)}): ${quoted(check.note)}`
      : `  ${piece.quoteChecked ? "the bridge found the quote there" : "not checked yet"}`,
  ].join("\n");
}

export function describeItem(item: LedgerItem, reader: Seat): string {
  if (item.kind === "problem" && item.status === "closed" && item.closedBy !== "user") {
    return `${item.id} is off the list: ${quoted(item.resolution ?? "")}`;
  }
  const weight = item.kind === "finding" && !item.blocking ? "minor " : "";
  const lines = [
    `${item.id}, ${weight}${item.kind} raised by ${who(item.raisedBy, reader)} (${item.status}): ${quoted(item.text)}`,
  ];
  if (item.assessment) {
    const { title, severity, standing, reproduction, objection } = item.assessment;
    if (title !== undefined) lines.push(`  title: ${quoted(title)}`);
    lines.push(`  a finding on the code: ${severity}, ${standing}`);
    lines.push(reproduction ? describeReproduction(reproduction) : "  known by reading alone");
    if (objection && item.responses.length === 0) lines.push(`  objection: ${quoted(objection)}`);
  }
  if (item.anchor?.file)
    lines.push(`  in ${quoted(item.anchor.file.path)}, line ${item.anchor.line}`);
  if (item.anchor?.quote) lines.push(`  about: ${quoted(item.anchor.quote)}`);
  for (const { by, text } of item.responses) {
    lines.push(`  response from ${who(by, reader)}: ${quoted(text)}`);
  }
  if (item.closedBy !== null && item.resolution !== null) {
    lines.push(`  settled by ${who(item.closedBy, reader)}: ${quoted(item.resolution)}`);
  }
  return lines.join("\n");
}

function describeReproduction({ command, files, expect, output }: Reproduction): string {
  return [
    `  reproduced by the bridge, on a clean copy, with ${quoted(command)}`,
    ...files.map((file) => `  and the added file ${labelOf(file)}`),
    `  its output has ${quoted(expect)}: ${quoted(output)}`,
  ].join("\n");
}

type AddedFile = Reproduction["files"][number];

function labelOf({ path, content }: AddedFile): string {
  return `${quoted(path)} (${sha256(content).slice(0, 4)})`;
}

/** Apart from the reproductions, which often share one. */
export function describeAddedFiles({ evidence, ledger }: State): string[] {
  const claims = [...evidence, ...ledger.map(({ assessment }) => assessment)];
  const files = claims.flatMap((claim) => claim?.reproduction?.files ?? []);
  return [
    ...new Set(files.map((file) => `The added file ${labelOf(file)}:\n${fenced(file.content)}`)),
  ];
}

export function describeDecision(decision: Decision, reader: Seat): string {
  const subject = decision.item === null ? "" : ` on ${decision.item}`;
  return `Decision${subject} by ${who(decision.by, reader)}: ${quoted(decision.text)}`;
}

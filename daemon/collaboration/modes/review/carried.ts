// The open findings of earlier reviews, within the review that has taken them over.
import type { LedgerItem } from "../../../protocol/collaboration";
import { openItems, raiseItem } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import type { CarriedFinding } from "../../engine/state/repository-records";
import type { StoredRun } from "../../engine/state/stored-run";
import { quoted } from "../../engine/text";

/** They go to the author, who can withdraw one that is fixed in its first turn. */
export function listCarried(stored: StoredRun): void {
  const { snapshot } = stored.state;
  if (!snapshot?.reading) return;
  for (const [index, { origin, item, line }] of snapshot.reading.carried.entries()) {
    const { anchor, assessment, text } = item;
    if (!anchor?.file || !assessment) continue;
    const file = { path: anchor.file.path, commit: snapshot.commit };
    const { severity, title } = assessment;
    raiseItem(stored, {
      id: carriedId(index),
      kind: "problem",
      raisedBy: "initiator",
      text,
      anchor: line === null ? anchor : { ...anchor, line, file },
      // Its reproduction was run on other code.
      assessment: { severity, standing: "unjudged", objection: null, title, carriedFrom: origin },
    });
  }
}

function carriedId(index: number): string {
  return `A${index + 1}`;
}

/** Those whose quotation is no longer in the code, and which therefore cannot stay on the list. */
export function outdatedItems(ledger: LedgerItem[], commit: string | undefined): LedgerItem[] {
  return openItems(ledger, "problem").filter(
    ({ assessment, anchor }) => assessment?.carriedFrom && anchor?.file?.commit !== commit,
  );
}

export function carriedNews({ snapshot }: State): string[] {
  const carried = snapshot?.reading?.carried ?? [];
  if (carried.length === 0) return [];
  const ids = carried.map((_, index) => carriedId(index)).join(", ");
  return [
    `Open findings of earlier reviews are already on the author's list: ${ids}. Check each against the code as it is now, and do not list it again. The author withdraws one that is fixed, and the challenger checks that it really is.`,
    ...carried.flatMap(describeReproduction),
    ...carried.flatMap(describeTwins),
  ];
}

/** Two faults in one line can be put in nearly the same words, and only an agent can tell. */
function describeTwins({ item, twins = [] }: CarriedFinding, index: number): string[] {
  return twins
    .filter(({ text }) => text !== item.text)
    .map(
      ({ text }) =>
        `Another review said of the code of ${carriedId(index)}: ${quoted(text)}. If that is a different fault, list it too.`,
    );
}

function describeReproduction({ item }: CarriedFinding, index: number): string[] {
  if (!item.assessment?.reproduction) return [];
  const { command, expect, files } = item.assessment.reproduction;
  const added = files.map(({ path, content }) => `, with ${quoted(path)}: ${quoted(content)}`);
  return [
    `On the earlier code, ${carriedId(index)} was reproduced by ${quoted(command)}, which printed ${quoted(expect)}${added.join("")}. Try it again with finding_amend.`,
  ];
}

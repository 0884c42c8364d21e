import { excerpt } from "../../../present/plain-text";
import { counted } from "../../../present/wording";
import type { LedgerItem, Scope, Seat } from "../../../protocol/collaboration";
import { type CodeFinding, severitySchema } from "../../../protocol/review";
import { findById, idsOf, openItems } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";

export const REVIEW_SCOPE: Scope = {
  questions: ["What in this change is wrong, unsafe or incomplete?"],
  sections: [],
  criteria: [
    "Each finding is a real fault that this change brings in or should have mended, and says how it shows.",
    "No fault is listed twice, and matters of taste are left out.",
    "Severity: critical loses data or breaches security; high breaks ordinary use; medium breaks rarer cases; low is worth mending but harms nobody yet.",
  ],
};

const TITLE_CHARS = 80;
/** The response that records a change to a finding's words or severity. */
export const AMENDED = "Amended it.";

/** The list that the seats are asked to approve: the gravest first, and numbered in that order. */
export function codeFindingsOf(ledger: LedgerItem[]): CodeFinding[] {
  const rank = ({ severity }: CodeFinding) => severitySchema.options.indexOf(severity);
  const findings = openItems(ledger, "problem")
    .flatMap(toCodeFinding)
    .sort((one, other) => rank(other) - rank(one));
  // Release 0.1.0 gave out these ids as findings were added, and its results show them.
  const isNumbered = findings.some(({ item }) => item.startsWith("P"));
  return isNumbered ? findings : findings.map((each, index) => ({ ...each, id: `P${index + 1}` }));
}

function toCodeFinding({ id, anchor, assessment, text, raisedBy }: LedgerItem): CodeFinding[] {
  if (!anchor?.file || !assessment) return [];
  const {
    title = excerpt(text, TITLE_CHARS),
    reproduction = null,
    foundByBoth = false,
  } = assessment;
  const place = { file: anchor.file.path, line: anchor.line, quote: anchor.quote };
  const origin = { raisedBy: raisedBy as Seat, foundByBoth, item: id };
  return [{ id, ...place, text, ...assessment, title, reproduction, ...origin }];
}

/** What the challenger added to the list, and what it took off. */
export function contributionsToList({ ledger }: State, challenger: Seat): string[] {
  const findings = codeFindingsOf(ledger);
  const ids = (matches: (finding: CodeFinding) => boolean) => idsOf(findings.filter(matches));
  const alone = ids(({ raisedBy, foundByBoth }) => raisedBy === challenger && !foundByBoth);
  const both = ids(({ foundByBoth }) => foundByBoth);
  const disputed = ids(
    ({ raisedBy, standing }) => raisedBy !== challenger && standing === "disputed",
  );
  const corrected = ids(
    ({ raisedBy, item }) =>
      raisedBy !== challenger &&
      Boolean(
        findById(ledger, item)?.responses.some(
          ({ by, text }) => by === challenger && text === AMENDED,
        ),
      ),
  );
  const caveats = openItems(ledger, "uncertainty", challenger);
  const refuted = ledger.filter(
    ({ raisedBy, status, assessment }) =>
      raisedBy !== challenger && status === "closed" && assessment?.standing === "disputed",
  );
  return [
    alone && `caught ${alone}, which the first had missed`,
    both && `found ${both} as well`,
    refuted.length > 0 && `refuted ${counted(refuted.length, "finding")} of the first`,
    corrected && `corrected ${corrected}`,
    caveats.length > 0 && `added ${counted(caveats.length, "caveat")}`,
    disputed && `still disputes ${disputed}`,
  ].filter((clause): clause is string => Boolean(clause));
}

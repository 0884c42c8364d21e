import { excerpt } from "../../present/plain-text";
import { actorName, counted } from "../../present/wording";
import type { LedgerItem, Seat } from "../../protocol/collaboration";
import { COMPLETED_BY_BRIDGE } from "./draft/versions";
import { idsOf } from "./state/ledger";
import { otherSeat } from "./state/records";
import type { StoredRun } from "./state/stored-run";

const NAMED_ITEMS = 3;
const ITEM_CHARS = 100;

/** What the second agent changed, from the record and not from its own account. */
export function challengeInWords(stored: StoredRun): string {
  const { state } = stored;
  const { run, seats, ledger, evidence, mode } = state;
  const challenger = otherSeat(run.synthesizer);
  const agents = { initiator: seats.initiator.agent, peer: seats.peer.agent };
  // A follow-up also holds the record of the runs before it.
  const isNew = ({ createdAt }: { createdAt: number }) => createdAt >= run.createdAt;
  const raised = ledger.filter((item) => item.raisedBy === challenger && isNew(item));
  const objections = raised.filter(({ kind }) => kind === "finding" || kind === "disagreement");
  const refuted = evidence.filter(
    (piece) => piece.check?.by === challenger && piece.check.result === "unsupported",
  );

  const clauses = [
    ...(objections.length > 0 ? [`raised ${counted(objections.length, "objection")}`] : []),
    ...(mode.contributions?.(state, challenger) ?? []),
    ...(refuted.some(isNew) ? [`refuted ${idsOf(refuted)}`] : []),
    ...(hasEditedText(stored, challenger) ? ["edited the text"] : []),
  ];
  const did = clauses.length > 0 ? listed(clauses) : "asked for no change in its review";
  const withStatus = (...statuses: LedgerItem["status"][]) =>
    objections.filter(({ status }) => statuses.includes(status));
  return [
    `The second agent, ${actorName({ agents }, challenger)}, ${did}.`,
    ...named("Settled", withStatus("closed")),
    ...named("Still disputed", withStatus("dissent")),
    ...named("Left open, as minor", withStatus("open")),
  ].join(" ");
}

/** A follow-up's first version is the earlier result, and the bridge writes some drafts itself. */
function hasEditedText(stored: StoredRun, author: Seat): boolean {
  return stored
    .versions({ author })
    .some(({ version, reason }) => version > 1 && reason !== COMPLETED_BY_BRIDGE);
}

function listed(clauses: string[]): string {
  return new Intl.ListFormat("en-GB").format(clauses);
}

function named(heading: string, items: LedgerItem[]): string[] {
  if (items.length === 0) return [];
  const shown = items.slice(0, NAMED_ITEMS).map(({ id, text, resolution }) => {
    const outcome = resolution === null ? "" : ` (${excerpt(resolution, ITEM_CHARS)})`;
    return `${id} "${excerpt(text, ITEM_CHARS)}"${outcome}`;
  });
  const more = items.length - shown.length;
  return [`${heading}: ${shown.join("; ")}${more > 0 ? `; and ${more} more` : ""}.`];
}

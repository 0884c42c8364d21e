import type { GateCheck, LedgerItem, Seat } from "../../../protocol/collaboration";
import type { Candidate } from "../../engine/gate/candidate";
import { check, type Todo } from "../../engine/gate/check";
import { label } from "../../engine/gate/dialogue-checks";
import { openItems } from "../../engine/state/ledger";
import { otherSeat } from "../../engine/state/records";
import { outdatedItems } from "./carried";
import { renderReview } from "./document";

/** What the gate asks of a review's list, in place of the checks on a report's text. */
export function listChecks(candidate: Candidate, content: string): GateCheck[] {
  const { ledger, depth } = candidate;
  // Release 0.1.0 laid it out in another way. The hash of the approved text still holds that.
  const isWrittenOut = depth === undefined || content === renderReview(candidate);
  const outdated = outdatedItems(ledger, candidate.snapshot?.commit);
  const writing: Todo = {
    seat: "bridge",
    text: "Write out the list once the seats have settled it.",
  };
  return [
    check(
      "judged",
      "Each finding was judged by the other seat",
      openItems(ledger, "problem").flatMap((item) =>
        outdated.includes(item) ? [outdatedTodo(item)] : judgingTodos(item),
      ),
    ),
    check("list", "The document is exactly that list", isWrittenOut ? [] : [writing]),
  ];
}

function outdatedTodo(item: LedgerItem): Todo {
  const text = `The quotation has gone from ${label(item)}. If the fault is still there, list it anew with finding_add. Either way, call finding_withdraw for this one.`;
  return { seat: item.raisedBy, text };
}

function judgingTodos(item: LedgerItem): Todo[] {
  const raiser = item.raisedBy as Seat;
  const standing = item.assessment?.standing;
  if (standing === "unjudged") {
    return [
      {
        seat: otherSeat(raiser),
        text: `Try to refute ${label(item)}, then call finding_judge. Merging it settles it too.`,
      },
    ];
  }
  if (standing === "disputed" && !item.responses.some(({ by }) => by === raiser)) {
    const text = `Your peer disputes ${label(item)}. Call finding_withdraw if it is right, or defend it with item_respond.`;
    return [{ seat: raiser, text }];
  }
  return [];
}

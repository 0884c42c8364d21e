// What waits for the user on a timeline, and what the box can do about it.
import { isOver } from "../../../daemon/present/run";
import { actorName } from "../../../daemon/present/wording";
import type { Consent } from "../../../daemon/protocol/coding";
import type { Detail, LedgerItem } from "../../../daemon/protocol/collaboration";
import type { Action, Way } from "../../ui/pages/messages";
import { waitsForUser } from "../comments/items";
import type { Links } from "./entries";

export const GUIDE = "guide";

const CANCELS = "No, Cancel the Run";
const CONSENT_BUTTONS: Record<Consent["kind"], [yes: string, no: string]> = {
  failing_base: ["Yes, Go On", CANCELS],
  dependencies: ["Yes, Run the Set-up", "No, Use the Base's Dependencies"],
  test_script: ["Yes, Accept It", "No, Have It Undone"],
  commands: ["Yes, Use These Commands", "No, I Will Name My Own"],
  unseen: ["Yes, Go On Untested", "No, Send It Back"],
};

export function consentButtons(run: Detail, item: LedgerItem, links: Links): Action[] {
  const consent = run.code?.consents.find((each) => each.item === item.id);
  if (!consent) return [];
  // Where no agent has proposed a command, there is nothing to say yes to.
  if (consent.kind === "commands" && !item.text.includes("(yes)"))
    return [links.decide(item, CANCELS, "no")];
  const [yes, no] = CONSENT_BUTTONS[consent.kind];
  return [links.decide(item, yes, "yes"), links.decide(item, no, "no")];
}

/** The id of a way to answer is that of its question. */
export function waysOf(run: Detail): Way[] {
  if (isOver(run)) return [];
  const answers = run.ledger
    .filter((item) => waitsForUser(run, item))
    .map(({ id, raisedBy }) => ({
      id,
      name: `Answer ${id}`,
      label: `Answer ${id}`,
      hint:
        raisedBy === "bridge"
          ? "Answer yes or no. A no may give its reason after a comma."
          : `This answers the question of ${actorName(run, raisedBy)}.`,
    }));
  const guide = { id: GUIDE, name: "Guide", label: "Guide both agents", hint: guidanceHint(run) };
  return [...answers, guide];
}

function guidanceHint({ status, phase }: Detail): string {
  if (status === "waiting") return "Guidance answers no question, so the run keeps waiting.";
  if (phase === "review") return "Guidance now voids the review in progress.";
  return "Each agent reads it at the start of its next turn.";
}

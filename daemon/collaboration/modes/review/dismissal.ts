// Findings that the user has dismissed. A completed review does not change, so this is kept beside it.
import type { LedgerItem } from "../../../protocol/collaboration";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import type { CodeFinding } from "../../../protocol/review";
import { Refusal } from "../../engine/refusal";
import { saysTheSame } from "../../engine/similarity";
import { findById, idsOf } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import type { Dismissal } from "../../engine/state/repository-records";
import type { StoredRun } from "../../engine/state/stored-run";
import { containsQuote, quoted } from "../../engine/text";
import { codeFindingsOf } from "./findings";

type Claim = Pick<Dismissal, "path" | "quote" | "text">;

export function placeOf({ anchor }: LedgerItem) {
  return { path: anchor?.file?.path ?? "", line: anchor?.line ?? 1, quote: anchor?.quote ?? "" };
}

function isOnSameCode(one: Claim, other: Claim): boolean {
  const overlaps = containsQuote(one.quote, other.quote) || containsQuote(other.quote, one.quote);
  return one.path === other.path && overlaps;
}

export function isSameFinding(one: LedgerItem, other: LedgerItem): boolean {
  const claimOf = (item: LedgerItem) => ({ ...placeOf(item), text: item.text });
  return isOnSameCode(claimOf(one), claimOf(other)) && saysTheSame(one.text, other.text);
}

/** Only an agent can tell a second fault in those lines from the first one in other words. */
export function requireNotDismissed({ snapshot }: State, claim: Claim, isOtherFault: boolean) {
  const dismissal = snapshot?.reading?.dismissals.find(
    (each) => isOnSameCode(each, claim) && (!isOtherFault || saysTheSame(each.text, claim.text)),
  );
  if (!dismissal) return;
  throw new Refusal(
    `Nothing was recorded. ${describe(dismissal)} Only if yours is a different fault, call again with other_fault.`,
  );
}

export function dismissalNews({ snapshot }: State): string[] {
  const changed = new Set(snapshot?.files.map(({ path }) => path));
  return (snapshot?.reading?.dismissals ?? [])
    .filter(({ path }) => changed.has(path))
    .map((dismissal) => `${describe(dismissal)} Do not list it again.`);
}

function describe({ path, quote, text, reason }: Dismissal): string {
  return `The user dismissed the finding ${quoted(text)} on ${quoted(quote)} in ${quoted(path)}, saying ${quoted(reason)}.`;
}

/** The approved list, with what the user has since said of it. */
export function findingsAsTheyStand({ ledger, snapshot }: State): CodeFinding[] {
  return codeFindingsOf(ledger).map((finding) => {
    const dismissed = snapshot?.dismissed?.[finding.item];
    return dismissed === undefined ? finding : { ...finding, dismissed };
  });
}

/** Without a reason, it takes a dismissal back. */
export function dismiss(stored: StoredRun, name: string, reason: string | undefined): void {
  const { run, ledger, snapshot } = stored.state;
  if (!snapshot?.base) throw invalidInput(`${run.id} is no review, so it has no findings.`);
  if (run.status !== "completed") {
    throw new BridgeError(
      "conflict",
      `Review ${run.id} is ${run.status}. Until it has completed, take a finding off its list with decide.`,
    );
  }
  const listed = codeFindingsOf(ledger);
  const finding = findById(listed, name);
  if (!finding) {
    const ids = idsOf(listed) || "none";
    throw new BridgeError(
      "not_found",
      `Review ${run.id} has no finding "${name}". It lists: ${ids}.`,
    );
  }
  const { [finding.item]: earlier, ...others } = snapshot.dismissed ?? {};
  const dismissed = reason === undefined ? others : { ...others, [finding.item]: reason };
  stored.change("snapshots", {}, { dismissed });
  const verb = reason === undefined ? "took back the dismissal of" : "dismissed";
  stored.report("ledger", "user", finding.item, `${verb} ${finding.id}`);
}

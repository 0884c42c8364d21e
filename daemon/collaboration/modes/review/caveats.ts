import { oneLine } from "../../../present/plain-text";
import { readEarlierInWords, unreadInWords } from "../../../present/review-wording";
import type { StoredRun } from "../../engine/state/stored-run";

export function reviewCaveats(stored: StoredRun): string[] {
  const ofReviewers = stored
    .all("ledger", { kind: "uncertainty", status: "open" })
    .map(({ text }) => `A reviewer's caveat: ${oneLine(text)}`);
  const coverage = stored.all("snapshots")[0]?.coverage;
  if (!coverage) return ofReviewers;
  // Every run on a snapshot names those itself, with the reasons.
  const unread = coverage.unread.filter(({ reason }) => reason !== "left_out");
  return [
    ...unreadInWords({ coverage: { ...coverage, unread } }, oneLine),
    ...readEarlierInWords({ coverage }),
    ...ofReviewers,
  ];
}

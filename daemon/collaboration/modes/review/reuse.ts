// How much of a change earlier reviews have read. It goes by the content of each file.
import { depthSchema, type Depth } from "../../../protocol/collaboration";
import { hasLossyName } from "../../../repository/files/paths";
import type { Difference, Version } from "../../../repository/git/commit-reader";
import type { CommitStore } from "../../../repository/snapshots/store";
import type { Reading } from "../../engine/state/repository-records";
import type { EarlierReview } from "./earlier";

export interface Change {
  base: string;
  commit: string;
  branch: string | null;
  differences: Difference[];
}

/** How far one file has been read, and by which reviews. */
export interface Progress {
  upTo: Version | null;
  reviews: EarlierReview[];
}

/** Only a review that was asked the same, of the same agents and at least as deeply, stands in. */
export function canStandIn(review: EarlierReview, terms: Reading["terms"], depth: Depth): boolean {
  const rank = (each: Depth) => depthSchema.options.indexOf(each);
  return terms !== null && review.reading.terms === terms && rank(review.depth) >= rank(depth);
}

export function isSame(one: Version | null | undefined, other: Version | null | undefined) {
  return one?.id === other?.id && one?.mode === other?.mode;
}

/** By path, for the files of which anything has been read. `reviews` are the newest first. */
export async function progressOf(
  store: CommitStore,
  change: Change,
  reviews: EarlierReview[],
): Promise<Map<string, Progress>> {
  const present = new Map((await store.commits.entries(change.commit)).map((e) => [e.path, e]));
  // What a review approved of one file may rest on another file, which has since been left out.
  const isWhole = ({ reading }: EarlierReview) =>
    !reading.steps.some(({ path, before }) => isSame(present.get(path), before));
  const stepsByPath = new Map<string, Step[]>();
  for (const review of reviews.filter(isWhole)) {
    for (const step of review.reading.steps.filter(({ isRead }) => isRead)) {
      stepsByPath.set(step.path, [...(stepsByPath.get(step.path) ?? []), { ...step, review }]);
    }
  }

  const found = change.differences.flatMap((difference) => {
    const { path } = difference;
    const progress = furthest(difference, stepsByPath.get(path) ?? [], change.branch);
    return progress && !hasLossyName(path) ? [[path, progress] as const] : [];
  });
  const lost = await missingAmong(
    store,
    found.flatMap(([, { upTo }]) => upTo?.id ?? []),
  );
  return new Map(found.filter(([, { upTo }]) => !upTo || !lost.has(upTo.id)));
}

type Step = Reading["steps"][number] & { review: EarlierReview };

/** Follows the steps that were read, from the file's version in the base. */
function furthest({ before, after }: Difference, steps: Step[], branch: string | null) {
  const start: Progress = { upTo: before, reviews: [] };
  const reached = [start];
  for (const { upTo, reviews } of reached) {
    for (const step of steps.filter((each) => isSame(each.before, upTo))) {
      if (reached.some((known) => isSame(known.upTo, step.after))) continue;
      reached.push({ upTo: step.after, reviews: [...reviews, step.review] });
    }
  }
  const whole = reached.find(({ upTo }) => isSame(upTo, after));
  if (whole || branch === null) return whole;
  // A diff from another branch's version would show that branch's work as being undone.
  return steps
    .filter(({ review }) => review.reading.branch === branch)
    .map((step) => reached.find((known) => known !== start && isSame(known.upTo, step.after)))
    .find(Boolean);
}

/** Another worktree's uncommitted files are in that worktree's store. */
async function missingAmong({ git }: CommitStore, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const listing = await git.text(["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` });
  return new Set(listing.match(/^\w+(?= missing$)/gm));
}

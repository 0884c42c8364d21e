// How far a routine's reviews have got, so that the next covers what is new, pushed or not.
import { traitsOf } from "../present/modes";
import type { Detail } from "../protocol/collaboration";
import type { Task } from "../protocol/routine";

/** The commits of a repository. Each answer is a commit's id, or undefined if there is none. */
export type OpenHistory = (repository: string) => Promise<{
  resolve(ref: string): Promise<string | undefined>;
  forkPoint(head: string): Promise<string>;
  mergeBase(one: string, other: string): Promise<string | undefined>;
  lastBefore(head: string, epochMs: number): Promise<string | undefined>;
  first(head: string): Promise<string | undefined>;
}>;

/** Only a completed review moves it, so what a failed one had is read by the next. */
export interface ReviewMark {
  /** The last commit that was reviewed, and what it was compared with. */
  head: string;
  base: string;
  /** When `head` was the latest, in epoch milliseconds. */
  at: number;
  /** Null until there has been a review. */
  run: string | null;
}

/** Undefined unless it reviews a branch and leaves the start of it open. */
export function followedBranch(task: Task) {
  if (task.kind !== "collaboration" || !traitsOf(task).isReview) return undefined;
  const { repository, head = "HEAD", base, commit, range, prNumber, staged, uncommitted } = task;
  const isFixed = (base ?? commit ?? range ?? prNumber) !== undefined || staged || uncommitted;
  return repository === undefined || isFixed ? undefined : { repository, head };
}

/** Where the branch starts today, since it may have been pushed or merged by the first run. */
export async function firstMark(
  open: OpenHistory,
  task: Task,
  at: number,
): Promise<ReviewMark | null> {
  const branch = followedBranch(task);
  if (!branch) return null;
  const history = await open(branch.repository);
  const head = await history.resolve(branch.head);
  if (!head) return null;
  const base = await history.forkPoint(head);
  return { head: base, base, at, run: null };
}

export function markAfter({ id, snapshot, createdAt }: Detail): ReviewMark | undefined {
  if (!snapshot?.base) return undefined;
  const head = snapshot.uncommittedOn ?? snapshot.commit;
  return { head, base: snapshot.base, at: createdAt, run: id };
}

/** The options that make a review start at the mark. Of a rewritten history, at what is left of it. */
export async function sinceMark(open: OpenHistory, task: Task, mark: ReviewMark | null) {
  const branch = followedBranch(task);
  if (!branch || !mark || task.kind !== "collaboration") return {};
  const history = await open(branch.repository);
  const head = await history.resolve(branch.head);
  if (!head) return {};
  // With no new commit it is the same comparison again, of which only what differs is read.
  const reviewed = head === mark.head ? undefined : await history.resolve(mark.head);
  // Git may have pruned the commit. To read some again is better than to trust commit dates.
  const start = reviewed ?? (await history.resolve(mark.base));
  const base =
    (start && (await history.mergeBase(start, head))) ??
    (await history.lastBefore(head, mark.at)) ??
    (await history.first(head));
  if (!base) return {};
  return { base, uncommitted: task.uncommitted ?? task.head === undefined };
}

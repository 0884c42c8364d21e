// What Git tells a hook, as requests for reviews.
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { addAbortSignal } from "node:stream";
import { isWithin } from "../../repository/files/paths";
import type { ReviewRequest } from "./review";

/** The first field is whatever the user typed, and may hold spaces. */
const PUSHED_REF = /^.+ ([0-9a-f]{40,64}) (refs\/\S+) ([0-9a-f]{40,64})$/;
const NO_COMMIT = /^0+$/;
/** Git has written its list before this program has started. */
const LIST_WAIT_MS = 2000;

/** For `git commit -a` or a list of paths, Git prepares another index than the checkout's own. */
export function ofCommit(request: ReviewRequest): ReviewRequest {
  return {
    ...request,
    uncommitted: undefined,
    staged: true,
    indexFile: process.env.GIT_INDEX_FILE,
  };
}

/** One for each ref, unless that is deleted. Nothing if `list` is not what Git gives `pre-push`. */
export function ofPush(request: ReviewRequest, list: string, remote = "") {
  const refs = list
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => PUSHED_REF.exec(line));
  if (!refs.every((fields) => fields !== null)) return undefined;
  return refs.flatMap(([, head = "", ref = "", theirs = ""]): ReviewRequest[] => {
    if (NO_COMMIT.test(head)) return [];
    const pushTo = { remote, ref, commit: NO_COMMIT.test(theirs) ? null : theirs };
    return [{ ...request, uncommitted: undefined, head, ...(!request.base && { pushTo }) }];
  });
}

/** In a hook that the user wrote, a review that names no commits is of what Git is about to do. */
export async function asInHook(request: ReviewRequest): Promise<ReviewRequest[]> {
  const { GIT_INDEX_FILE, GIT_EXEC_PATH } = process.env;
  const { repository = "", commit, range, head, prNumber, staged, uncommitted } = request;
  const here = resolve();
  const isHere = isWithin(here, repository) || isWithin(repository, here);
  if (!isHere || (commit ?? range ?? head ?? prNumber) !== undefined) return [request];
  if (GIT_INDEX_FILE) return [uncommitted === false ? request : ofCommit(request)];

  const { stdin } = process;
  if (!GIT_EXEC_PATH || staged || stdin.isTTY || stdin.readableEnded) return [request];
  // Git also starts aliases, whose input may never end.
  const list = await text(addAbortSignal(AbortSignal.timeout(LIST_WAIT_MS), stdin)).catch(() => "");
  return ofPush(request, list) ?? [request];
}

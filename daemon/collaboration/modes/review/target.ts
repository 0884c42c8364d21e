// Which two commits a review compares.
import { shortCommit } from "../../../present/coding-wording";
import { invalidInput, option, wording } from "../../../protocol/errors";
import type { Environment } from "../../../host/paths";
import { emptyCommit } from "../../../repository/snapshots/own-commits";
import { fetchPullRequest } from "../../../repository/snapshots/pull-request";
import { baseOfPush } from "../../../repository/snapshots/pushed";
import { captureStaged } from "../../../repository/snapshots/staged";
import { type StartingPoint, startingPoint } from "../../../repository/snapshots/starting-point";
import type { CommitStore } from "../../../repository/snapshots/store";
import { FETCH_HISTORY, forkPoint, isShallow } from "../../../repository/snapshots/trunk";
import { captureUncommitted } from "../../../repository/snapshots/uncommitted";
import type { StartRequest } from "../../engine/start/request";

/** Each says what is reviewed, so at most one can be given. */
const SUBJECTS = [
  "staged",
  "commit",
  "range",
  "head",
  "prNumber",
  "uncommitted",
  "change",
] as const;
export const TARGET_OPTIONS = [...SUBJECTS, "indexFile", "pushTo"] as const;

export type TargetRequest = Pick<StartRequest, (typeof TARGET_OPTIONS)[number] | "base">;

export interface Target extends StartingPoint {
  base: string;
  /** What the user called the commit, unless it is their checkout. */
  name: string | null;
}

export async function findTarget(
  store: CommitStore,
  request: TargetRequest,
  env: Environment,
): Promise<Target> {
  requireOneSubject(request);
  const { user } = store;
  const { base, range, prNumber, pushTo } = request;
  const named = async (name: string, baseOf: (commit: string) => Promise<string>) => {
    const start = await startingPoint(store, name);
    return { ...start, base: await baseOf(start.commit), name };
  };

  if (request.change) {
    const { head, ...change } = request.change;
    return { ...change, uncommittedOn: head };
  }
  if (request.commit !== undefined) return named(request.commit, (id) => parentOf(store, id));
  if (range !== undefined) {
    const [from, to] = endsOf(range);
    return named(to, (commit) => forkPoint(user, commit, from));
  }
  if (request.head !== undefined) {
    if (!pushTo) return named(request.head, (commit) => forkPoint(user, commit, base));
    const target = await named(request.head, (commit) => baseOfPush(store, commit, pushTo));
    return { ...target, name: pushTo.ref.replace(/^refs\/(heads|tags)\//, "") };
  }
  if (prNumber !== undefined) {
    const commit = await fetchPullRequest(user, prNumber, env);
    const target = await named(commit, () => forkPoint(user, commit, base));
    return { ...target, name: `pull request ${prNumber}` };
  }
  return targetInCheckout(store, request);
}

async function targetInCheckout(store: CommitStore, request: TargetRequest): Promise<Target> {
  const { base: given, staged, uncommitted } = request;
  const committed = await store.user.git.resolveCommit("HEAD");
  const head = committed ?? (await emptyCommit(store));
  const hasCommits = given !== undefined || (committed !== undefined && !staged && !uncommitted);
  const base = hasCommits ? await forkPoint(store.user, head, given) : head;

  const { commit, leftOut } = await uncommittedPart(store, head, request);
  return { commit, leftOut, base, uncommittedOn: commit === head ? null : head, name: null };
}

async function uncommittedPart(store: CommitStore, head: string, request: TargetRequest) {
  const { base, staged, indexFile, uncommitted = base === undefined } = request;
  if (staged) return { commit: await captureStaged(store, head, indexFile), leftOut: [] };
  return uncommitted ? captureUncommitted(store, head) : { commit: head, leftOut: [] };
}

/** Of a merge, the first: the branch that it was merged into. */
async function parentOf(store: CommitStore, commit: string): Promise<string> {
  const parent = await store.user.git.resolveCommit(`${commit}^`);
  if (parent) return parent;
  if (!(await isShallow(store.user))) return emptyCommit(store);
  throw invalidInput(`The parent of ${shortCommit(commit)} is missing. ${FETCH_HISTORY}`);
}

/** As in Git, an end that is left out is HEAD. */
function endsOf(range: string): [string, string] {
  const [from, to, ...more] = range.split(/\.{2,3}/);
  if (to !== undefined && more.length === 0) return [from || "HEAD", to || "HEAD"];
  throw invalidInput(
    wording`"${range}" is not a range, such as main..feature. For one commit, use ${option("commit")}.`,
  );
}

function requireOneSubject(request: TargetRequest): void {
  const given: string[] = SUBJECTS.filter((name) => request[name]);
  const hasOwnBase = request.commit ?? request.range ?? request.pushTo ?? request.change;
  if (hasOwnBase !== undefined && request.base !== undefined) given.push("base");
  const [one, other] = given;
  if (one !== undefined && other !== undefined) {
    throw invalidInput(wording`Give either ${option(one)} or ${option(other)}, but not both.`);
  }
  if (request.pushTo && request.head === undefined) {
    throw invalidInput(wording`Name what is pushed, with ${option("head")}.`);
  }
}

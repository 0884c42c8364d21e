import { hashOf } from "../../../host/sha256";
import { shortCommit } from "../../../present/coding-wording";
import { nameSome } from "../../../present/plain-text";
import { unreadInWords } from "../../../present/review-wording";
import { figure } from "../../../present/wording";
import { fileChangeSchema } from "../../../protocol/coding";
import { BridgeError, option, wording } from "../../../protocol/errors";
import { type Coverage, unreadSchema } from "../../../protocol/review";
import { readInstructions } from "../../../repository/git/instructions";
import { pathsOf } from "../../../repository/git/scanner";
import { openCheckout } from "../../../repository/snapshots/starting-point";
import type { CommitStore } from "../../../repository/snapshots/store";
import type { Context } from "../../engine/context";
import type { Material } from "../../engine/mode";
import { planShell } from "../../engine/snapshot/capture";
import { leftOutCaveats } from "../../engine/snapshot/describe";
import { choosePair, type Order } from "../../engine/start/request";
import type { Reading, SnapshotRecord } from "../../engine/state/repository-records";
import { carryOver, openFindingsOf } from "./carry";
import { type Earlier, type EarlierReview, gitDirOf, loadEarlier } from "./earlier";
import { canStandIn, progressOf } from "./reuse";
import { MAX_REVIEWED_CHARS, selectFiles, withVersions } from "./selection";
import { findTarget, type Target } from "./target";

export async function captureForReview(context: Context, order: Order): Promise<Material> {
  const checkout = await openCheckout(context.paths.stateDir, order.repository ?? "");
  const { store, subfolder } = checkout;
  const { user, commits } = store;
  const target = await findTarget(store, order, context.sandbox.host.env);
  const { name, ...compared } = target;
  const { base, commit } = target;
  const files = (await commits.changes(base, commit)).map((file) => fileChangeSchema.parse(file));
  if (files.length === 0) throw noDifference(user.root, target, order);

  const terms = termsOf(context, order);
  const earlier = await loadEarlier(context.store, user);
  const standIns = earlier.reviews.filter(
    (review) => !order.fresh && canStandIn(review, terms, order.depth),
  );
  const { diff, reading, ...read } = await planReading(store, target, earlier, standIns);
  const snapshot: SnapshotRecord = {
    repository: user.root,
    gitDir: gitDirOf(user),
    subfolder,
    ...compared,
    files,
    diff,
    coverage: { name, staged: order.staged ?? false, ...read },
    reading: { ...reading, terms },
    // From the base, so that the change under review cannot instruct its reviewers.
    instructions: await readInstructions(commits, base, [subfolder, ...pathsOf(files)]),
    ...(await planShell(context, checkout, target, order)),
  };
  if (diff === "") requireNoneTooLarge(read);
  // A routine or a chat thread may cancel the run that its key gives it, so it joins none under way.
  const joinable = standIns.filter(({ status }) => status !== "running" || !order.idempotencyKey);
  const same = joinable.find((review) => isSameReview(review, snapshot));
  if (same) return { snapshot, sameAs: same.id };
  if (diff === "" && reading.carried.length === 0) throw nothingToRead(snapshot);
  return { snapshot };
}

/** Null if no other review can stand in for it. */
function termsOf({ agents }: Context, order: Order): string | null {
  if (order.sources.length > 0) return null;
  const pair = choosePair(order, agents.names());
  const seats = [order.initiator, order.peer].map(({ model, effort }) => [model, effort]);
  return hashOf([order.goal, pair, seats, order.web, order.setupCommand, order.buildCommand]);
}

async function planReading(
  store: CommitStore,
  target: Target,
  earlier: Earlier,
  standIns: EarlierReview[],
) {
  const { base, commit, leftOut } = target;
  const differences = await store.commits.differences(base, commit);
  const branch = target.name?.replace(/^refs\/heads\//, "") ?? (await store.user.currentBranch());
  const change = { base, commit, branch, differences };
  const completed = standIns.filter(({ status }) => status === "completed");
  const progress = await progressOf(store, change, completed);
  const reliedOn = new Set([...progress.values()].flatMap(({ reviews }) => reviews));

  const since = await withVersions(
    store,
    base,
    [...progress].map(([path, { upTo }]) => [path, upTo]),
  );
  const { diff, unread } = await selectFiles(store, { base, since, commit });
  const withheld = new Set(unread.flatMap(({ path, oldPath }) => [path, oldPath]));
  const trees = await Promise.all([base, commit].map((each) => store.git.treeOf(each)));
  const reading: Omit<Reading, "terms"> = {
    content: hashOf([trees, leftOut]),
    branch,
    steps: differences.map(({ path, before, after }) => {
      return { path, before, after, isRead: !withheld.has(path) };
    }),
    ...(await carryOver(store, change, earlier, reliedOn)),
  };
  const coverage: Pick<Coverage, "unread" | "readEarlier"> = {
    unread: [
      ...unreadSchema.array().parse(unread),
      ...leftOut.map(({ path }) => ({ path, reason: "left_out" as const })),
    ],
    readEarlier: { reviews: [...reliedOn].map(({ id }) => id), files: [...progress.keys()] },
  };
  return { diff, reading, ...coverage };
}

/** It is of the same content, left nothing to read, and has just the findings that are still open. */
function isSameReview(review: EarlierReview, { repository, reading, diff }: SnapshotRecord) {
  if (review.repository !== repository || review.reading.content !== reading?.content) return false;
  const isRunning = review.status === "running";
  const origins = (findings: { origin: string }[]) =>
    hashOf(findings.map(({ origin }) => origin).sort());
  const listed = isRunning ? review.reading.carried : openFindingsOf(review);
  return (isRunning || diff === "") && origins(listed) === origins(reading.carried);
}

function noDifference(root: string, { base, leftOut, name }: Target, { staged }: Order) {
  const fact = `There is nothing to review in ${root}: no file differs from ${shortCommit(base)}.`;
  const facts = [fact, ...leftOutCaveats(leftOut)].join(" ");
  return new BridgeError(
    "nothing_to_review",
    name !== null || staged
      ? facts
      : wording`${facts} Name an earlier commit with ${option("base")}.`,
  );
}

function requireNoneTooLarge({ unread }: Pick<Coverage, "unread">): void {
  const tooLarge = unread.filter(({ reason }) => reason === "size");
  if (tooLarge.length === 0) return;
  throw new BridgeError(
    "too_large",
    `A review reads ${figure(MAX_REVIEWED_CHARS)} characters of diff, and each of these has more: ${nameSome(pathsOf(tooLarge))}. If one is generated, mark it "linguist-generated" in .git/info/attributes.`,
  );
}

function nothingToRead(snapshot: SnapshotRecord): BridgeError {
  const { repository, coverage } = snapshot;
  const unread = unreadInWords(snapshot).join(" ");
  const reviews = coverage?.readEarlier.reviews ?? [];
  return new BridgeError(
    "nothing_to_review",
    reviews.length === 0
      ? `There is nothing to review in ${repository}. ${unread}`
      : wording`There is nothing new to review in ${repository}: ${nameSome(reviews)} read it, and no finding is open. ${unread && `${unread} `}To have it read again, add ${option("fresh")}.`,
  );
}

// The commands that show, review and commit what a thread's agent has changed.
import { join } from "node:path";
import { parseParams } from "../../../client/rpc";
import { findingsInBrief, shortCommit } from "../../../present/coding-wording";
import { traitsOf } from "../../../present/modes";
import { NEW_BRANCH_OPTIONS } from "../../../present/options/table";
import { plainText } from "../../../present/plain-text";
import { unreadInWords } from "../../../present/review-wording";
import { counted } from "../../../present/wording";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import type { Thread } from "../../../protocol/conversation";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import { adoptUntested, type UntestedOrder } from "../../../repository/adoption/untested";
import { pathsOf } from "../../../repository/git/scanner";
import { nameSome } from "../../../repository/git/user-repository";
import { readChange, type ThreadChange } from "../../../repository/snapshots/thread-change";
import type { Context } from "../context";
import type { Talk } from "../inbound/talk";
import { replyWithDiff } from "../outbound/diff-post";
import type { Follower } from "../runs/follower";
import { oneLine, warning } from "../runs/wording";
import { code, paragraphs } from "../text/format";
import { collabOptions, startChoices } from "./collab-options";
import { adoptionText, DIFF_OPTIONS, showDiff } from "./collab-results";
import type { ChatCommand, ChatRequest } from "./command";
import { followRun, requireNoRun } from "./follow-run";
import { readLeadingOptions, readOptions, required, specsOf } from "./options";
import { allowedRepository } from "./repository";

interface Parts {
  talk: Talk;
  follower: Follower;
}

const UNCHANGED = "The agent has changed no file in this thread, or all of it is committed.";

export function changeCommands(context: Context, parts: Parts): ChatCommand[] {
  return [
    {
      name: "diff",
      usage: "[RUN] [--path PATH]",
      summary: "Show what this thread's agent, or its run, has changed.",
      repeatable: true,
      run: (request) => diff(context, parts, request),
    },
    {
      name: "review",
      usage: "[OPTIONS] [FOCUS]",
      summary: "Have two agents review what this thread's agent has changed.",
      repeatable: true,
      run: (request) => review(context, parts, request),
    },
    {
      name: "commit",
      usage: "[--branch NAME|--merge] MESSAGE",
      summary: "Commit that change to your branch or, from a worktree, to a new one.",
      run: (request) => commit(context, parts, request),
    },
  ];
}

async function diff(context: Context, { talk, follower }: Parts, request: ChatRequest) {
  const { options, text } = readOptions(request.args, DIFF_OPTIONS);
  const id = follower.latestIn(request.place?.rootId);
  const run = id === undefined ? undefined : await context.collaborations.summary({ id });
  const thread = talk.conversation(request);
  if (text || (run && !thread)) return showDiff(context, request, id);

  const isCoding = run !== undefined && traitsOf(run).changesCode;
  if (isCoding && run.createdAt > (thread?.updatedAt ?? 0)) return showDiff(context, request, id);
  const change = await changeOf(context, talk.existing(request)).catch((error: unknown) => {
    if (!isCoding) throw error;
  });
  if (!change || (isCoding && isEmpty(change))) return showDiff(context, request, id);
  if (isEmpty(change)) return paragraphs(UNCHANGED, ...caveatsOf(change));

  const { store, base, commit } = change;
  const changed = await store.commits.diff(base, commit, options.path);
  if (changed === "") return "The agent has changed no file there.";
  const files = counted((await store.commits.changes(base, commit)).length, "file");
  const where = `${change.isInWorktree ? "its worktree of " : ""}${code(store.user.root)}`;
  const heading = paragraphs(`This thread has changed ${files} in ${where}.`, ...caveatsOf(change));
  return replyWithDiff(context, request, heading, changed);
}

async function review(context: Context, { talk, follower }: Parts, request: ChatRequest) {
  if (follower.followedIn(request.place?.rootId)?.requestKey === request.key) return undefined;
  requireNoRun(follower, request);
  const { mode, repository, ...specs } = collabOptions(context.agents);
  const { options, text } = readLeadingOptions(request.args, specs);
  const thread = talk.existing(request);
  const change = await finishedChangeOf(context, thread);
  const { head, base, commit, leftOut } = change;
  const start = {
    ...(await startChoices(context, request, { ...options, mode: "review" }, text)),
    repository: change.source,
    change: { name: `the change of thread ${thread.name}`, head, base, commit, leftOut },
    idempotencyKey: request.key,
  };
  const place = await talk.join(request);
  const run = await context.collaborations.start(parseParams(collaborationMethods.start, start));
  const problem = change.problem !== null && caveatsOf({ ...change, leftOut: [] })[0];
  return paragraphs(await followRun(context, follower, run, { place, key: request.key }), problem);
}

async function commit(context: Context, { talk, follower }: Parts, request: ChatRequest) {
  const { conversations, config, paths, runs, sandbox, clock } = context;
  const rows = NEW_BRANCH_OPTIONS.filter(({ flag }) => flag !== "untested");
  const { options, text } = readLeadingOptions(request.args, { ...specsOf(rows), merge: "flag" });
  const thread = talk.existing(request);
  await allowedRepository(context, thread.agent, thread.worktreeOf ?? thread.cwd);
  const { change, adoption } = await conversations.commitChange(thread.name, async (place) => {
    const change = requireWork(await readChange(paths.stateDir, place));
    const order = {
      method: methodOf(change, options, text),
      runsHooks: !("no-verify" in options),
      config: config.current(),
      sandbox,
      clock,
      stateDir: paths.stateDir,
      logsDir: join(paths.logsDir, "commits"),
    };
    const adoption = await runs.trials.track(undefined, (signal) =>
      adoptUntested(change, { ...order, signal }),
    );
    const { commit, store } = change;
    const isOnCurrentBranch = adoption.as === "merge";
    return { change, adoption, commit, tree: await store.git.treeOf(commit), isOnCurrentBranch };
  });
  const facts = [
    await reviewOf(context, follower.allCompletedIn(request.place?.rootId), change),
    ...caveatsOf(change),
  ];
  const next = change.isInWorktree && "When you are done here, reply `!worktree remove`.";
  return paragraphs(adoptionText(adoption), ...facts, next);
}

function methodOf(
  { isInWorktree, commit }: ThreadChange,
  options: Record<string, unknown>,
  text: string,
): UntestedOrder["method"] {
  const written = typeof options.message === "string" ? options.message : text;
  const message = required(plainText(written).trim(), "!commit Fix the rounding of totals");
  const named = typeof options.branch === "string" ? options.branch : undefined;
  const withUncommitted = "with-uncommitted" in options;
  const wantsBranch = named !== undefined || withUncommitted;
  const merges = options.merge === true;
  if (merges && wantsBranch) {
    throw invalidInput("`--merge` commits to your current branch. Leave it out for a new one.");
  }
  if (!wantsBranch && (merges || !isInWorktree)) return { as: "merge", message };
  const branch = named ?? `agent-bridge/${shortCommit(commit)}`;
  return { as: "commit", message, branch, withUncommitted };
}

/** A review counts only for the very change that it read. */
async function reviewOf({ collaborations }: Context, runs: string[], change: ThreadChange) {
  const { git } = change.store;
  const treesOf = async (commits: string[]) =>
    (await Promise.all(commits.map((each) => git.treeOf(each)))).join();
  const trees = await treesOf([change.base, change.commit]);
  for (const id of runs.toReversed()) {
    const { snapshot, findings } = await collaborations.get({ id });
    if (!snapshot?.base || snapshot.repository !== change.store.user.root) continue;
    if ((await treesOf([snapshot.base, snapshot.commit])) !== trees) continue;
    const unread = unreadInWords(snapshot).map(oneLine);
    return [`Review ${code(id)} read this change. ${findingsInBrief(findings)}`, ...unread].join(
      " ",
    );
  }
  return warning("No review in this thread has read the change as it stands.");
}

async function changeOf(context: Context, thread: Thread): Promise<ThreadChange> {
  await allowedRepository(context, thread.agent, thread.worktreeOf ?? thread.cwd);
  return readChange(context.paths.stateDir, context.conversations.placeOfChange(thread.name));
}

async function finishedChangeOf(context: Context, thread: Thread): Promise<ThreadChange> {
  if (thread.state !== "idle") {
    throw new BridgeError("conflict", "The agent is not done yet. Wait for it, or reply `!stop`.");
  }
  return requireWork(await changeOf(context, thread));
}

function requireWork(change: ThreadChange): ThreadChange {
  if (!isEmpty(change)) return change;
  throw new BridgeError("conflict", paragraphs(UNCHANGED, ...caveatsOf(change)));
}

function isEmpty({ base, commit }: ThreadChange): boolean {
  return base === commit;
}

function caveatsOf({ leftOut, problem }: ThreadChange): string[] {
  const unknown = problem === null ? [] : [`Some of its earlier work may be missing: ${problem}`];
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  const withheld = reasons.map((reason) => {
    const paths = pathsOf(leftOut.filter((file) => file.reason === reason));
    return `Not part of the change: ${nameSome(paths)} (${reason}).`;
  });
  return [...unknown, ...withheld].map(warning);
}

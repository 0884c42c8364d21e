import { join } from "node:path";
import { findingsInBrief, shortCommit } from "../../../present/coding-wording";
import { NEW_BRANCH_OPTIONS } from "../../../present/options/table";
import { plainText } from "../../../present/plain-text";
import { unreadInWords } from "../../../present/review-wording";
import { invalidInput } from "../../../protocol/errors";
import { adoptUntested, type UntestedOrder } from "../../../repository/adoption/untested";
import { effectsOf } from "../../../repository/snapshots/own-change";
import type { CommitStore } from "../../../repository/snapshots/store";
import type { ThreadChange } from "../../../repository/snapshots/thread-change";
import type { CommandContext } from "../context";
import { oneLine, warning } from "../runs/wording";
import { code, paragraphs } from "../text/format";
import { adoptionText, DIFF_OPTIONS } from "./collab-results";
import type { ChatCommand } from "./command";
import { readLeadingOptions, required, specsOf } from "./options";
import { caveatsOf, finishedChangeOf, narrowed, type ShownChanges } from "./thread-change";

const OPTIONS = {
  ...specsOf(NEW_BRANCH_OPTIONS.filter(({ flag }) => flag !== "untested")),
  ...DIFF_OPTIONS,
  merge: "flag" as const,
};

const NOT_YET =
  "Nothing is committed yet. Any edit that was made in your checkout while the agent worked is in this change, so read it first. Then reply `!commit`, or `!commit --path PATH MESSAGE` for a part of it.";

const REPLY_EXPECTED_MS = 24 * 60 * 60_000;

export function commitCommand(context: CommandContext, shown: ShownChanges): ChatCommand {
  const { talk, follower, clock } = context;
  /** By thread: the words of a `!commit` that was answered with its diff. */
  const unconfirmed = new Map<string, { args: string; at: number }>();
  return {
    name: "commit",
    usage: "[--branch NAME|--merge] [--path PATH] MESSAGE",
    summary: "Commit that change to your branch or, from a worktree, to a new one.",
    awaitsReply: () =>
      [...unconfirmed.values()].some(({ at }) => clock.now() - at < REPLY_EXPECTED_MS),
    async run(request) {
      const thread = talk.existing(request);
      const args = request.args || (unconfirmed.get(thread.name)?.args ?? "");
      const { options, text } = readLeadingOptions(args, OPTIONS);
      const whole = await finishedChangeOf(context, thread);
      const change = await narrowed(whole, options.path);
      const choices = {
        method: methodOf(change, options, text),
        runsHooks: !("no-verify" in options),
      };
      // In a checkout that others write too, only the user can tell whose an edit is.
      if (!change.isInWorktree && !(await shown.include(thread.name, change))) {
        unconfirmed.set(thread.name, { args, at: clock.now() });
        return shown.show(request, thread.name, change, NOT_YET);
      }
      unconfirmed.delete(thread.name);

      const { store, commit } = change;
      const { adoption } = await context.conversations.commitChange(thread.name, async () => ({
        commit,
        whole: whole.commit,
        tree: await store.git.treeOf(commit),
        isOnCurrentBranch: choices.method.as === "merge",
        adoption: await adopt(context, change, choices),
      }));
      const made = adoption.alreadyThere ? null : adoption.commit;
      const runs = follower.allCompletedIn(request.place?.rootId);
      return paragraphs(
        adoptionText(adoption),
        made !== null && (await reviewOf(context, runs, store, made)),
        ...caveatsOf(change),
        change.isInWorktree && "When you are done here, reply `!worktree remove`.",
      );
    },
  };
}

function adopt(
  { config, paths, runs, sandbox, clock }: CommandContext,
  change: ThreadChange,
  choices: Pick<UntestedOrder, "method" | "runsHooks">,
) {
  const order = {
    ...choices,
    config: config.current(),
    sandbox,
    clock,
    stateDir: paths.stateDir,
    logsDir: join(paths.logsDir, "commits"),
  };
  return runs.trials.track(undefined, (signal) => adoptUntested(change, { ...order, signal }));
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

/** By the commit that was made, since a hook or a merge may have changed it on the way. */
async function reviewOf(
  { collaborations }: CommandContext,
  runs: string[],
  store: CommitStore,
  commit: string,
): Promise<string> {
  const base = (await store.git.resolveCommit(`${commit}^`)) ?? commit;
  const committed = (await effectsOf(store, { base, commit })).join();
  for (const id of runs.toReversed()) {
    const { snapshot, findings } = await collaborations.get({ id });
    if (!snapshot?.base || snapshot.repository !== store.user.root) continue;
    const read = await effectsOf(store, { base: snapshot.base, commit: snapshot.commit });
    if (read.join() !== committed) continue;
    const verdict = `Review ${code(id)} read this change. ${findingsInBrief(findings)}`;
    return [verdict, ...unreadInWords(snapshot).map(oneLine)].join(" ");
  }
  return warning("No review in this thread has read the change as it was committed.");
}

import { fileChangeSchema } from "../../../protocol/coding";
import type { Seat } from "../../../protocol/collaboration";
import { BridgeError } from "../../../protocol/errors";
import { excerpt } from "../../../protocol/plain-text";
import { otherSeat, SEATS } from "../../state/records";
import { quoted } from "../../text";
import { type CodeRecord, codeOf, MAX_DIFF_CHARS, shortCommit, updateCode } from "../code-state";
import { reviewChanges } from "../commands/review";
import type { Workspace } from "../git/workspace";
import type { Site } from "../../site";

/** Commits or undoes what turns have changed, merges, and brings the result back to both seats. */
export async function integrate(site: Site): Promise<void> {
  const workspace = await site.workspace();
  const { touched, uncommitted: before } = site.code;
  const uncommitted = before.filter(({ seat }) => touched[seat] !== "commit");
  for (const seat of SEATS) {
    if (touched[seat] === "commit") uncommitted.push(...(await commitSeat(site, workspace, seat)));
    // What could not be committed is still the seat's work, and no experiment.
    const holdsWork = uncommitted.some((entry) => entry.seat === seat && entry.blocking);
    if (touched[seat] === "undo" && !holdsWork) await workspace.trees[seat].discardChanges();
  }

  const { run, seats } = site.board.state;
  for (const seat of [run.synthesizer, otherSeat(run.synthesizer)]) {
    await workspace.integration.merge(seat, seats[seat].agent);
  }
  for (const seat of SEATS) await workspace.integration.bringBack(seat);
  const commit = await workspace.trees.integration.head();

  const open = workspace.integration.conflicts();
  const conflict = open && { seat: open.seat, paths: open.conflicts.map(({ path }) => path) };
  const change = commit === site.code.commit ? null : await readChange(site, workspace, commit);
  await site.change((board) => {
    const hadConflict = codeOf(board).conflict !== null;
    updateCode(board, { ...change, conflict, uncommitted, touched: {} });
    if (change) {
      const paths = change.files.map(({ path }) => path).join(", ");
      board.report("commit", null, commit, `Merged as ${shortCommit(commit)}: ${paths}`);
    }
    if (conflict && !hadConflict) {
      board.report(
        "commit",
        conflict.seat,
        null,
        `must resolve a conflict in ${conflict.paths.join(", ")}`,
      );
    }
  });
  for (const seat of SEATS) site.announceTreeChange(seat);
}

async function commitSeat(
  site: Site,
  workspace: Workspace,
  seat: Seat,
): Promise<CodeRecord["uncommitted"]> {
  const { run, seats } = site.board.state;
  const message = `${excerpt(run.goal, 60)}\n\nThe ${seat}'s work in step ${run.step.number} of collaboration ${run.id}.`;
  try {
    const { leftOut } = await workspace.trees[seat].commit(seats[seat].agent, message);
    return leftOut.map(({ path, reason }) => {
      return {
        seat,
        blocking: false,
        text: `Left out of the commit: ${quoted(path)} (${reason}).`,
      };
    });
  } catch (error) {
    if (!(error instanceof BridgeError) || error.code !== "too_large") throw error;
    return [{ seat, blocking: true, text: `Your work could not be committed. ${error.message}` }];
  }
}

async function readChange(site: Site, { commits }: Workspace, commit: string) {
  const { base, testCommand } = site.code;
  const diff = await commits.diff(base, commit);
  return {
    commit,
    files: (await commits.changes(base, commit)).map((file) => fileChangeSchema.parse(file)),
    diff: diff.length > MAX_DIFF_CHARS ? null : diff,
    notices: await reviewChanges(commits, { base, commit, testCommand }),
  };
}

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { errorCodeOf, messageOf } from "../../../../host/errors";
import { shortCommit } from "../../../../present/coding-wording";
import { excerpt } from "../../../../present/plain-text";
import { fileChangeSchema } from "../../../../protocol/coding";
import type { Seat } from "../../../../protocol/collaboration";
import { reviewChanges } from "../../../../repository/commands/review";
import { readInstructions } from "../../../../repository/git/instructions";
import { pathsOf } from "../../../../repository/git/scanner";
import type { Workspace } from "../../../../repository/git/workspace";
import { otherSeat, SEATS } from "../../../engine/state/records";
import { type CodeRecord, MAX_DIFF_CHARS } from "../../../engine/state/repository-records";
import type { StoredRun } from "../../../engine/state/stored-run";
import { quoted } from "../../../engine/text";
import { codeOf, commandsOf, updateCode } from "../code-state";
import type { Workshop } from "../workshop";

const MAX_INCOMING_CHARS = 20_000;
const TOO_LONG = "Too much to show here: use diff_read.";

/** Commits or undoes what turns have changed, merges, and brings the result back to both seats. */
export async function integrate(workshop: Workshop): Promise<void> {
  const workspace = await workshop.workspace();
  const touched = whatToKeep(workshop.stored);
  const { uncommitted: before } = workshop.code;
  const uncommitted = before.filter(({ seat }) => touched[seat] !== "commit");
  for (const seat of SEATS) {
    if (touched[seat] === "commit")
      uncommitted.push(...(await commitSeat(workshop, workspace, seat)));
    // What could not be committed is still the seat's work, and no experiment.
    const holdsWork = uncommitted.some((entry) => entry.seat === seat && entry.blocking);
    if (touched[seat] === "undo" && !holdsWork) await undo(workshop, workspace, seat);
  }

  const { run, seats } = workshop.stored.state;
  for (const seat of [run.synthesizer, otherSeat(run.synthesizer)]) {
    await workspace.integration.merge(seat, seats[seat].agent);
  }
  const commit = await workspace.trees.integration.head();
  const incoming = { ...workshop.code.incoming };
  for (const seat of SEATS) {
    const own = await workspace.trees[seat].head();
    await workspace.integration.bringBack(seat);
    // The first work that it is given is the whole diff, which it reads anyway.
    if (own === commit || own === workspace.base) continue;
    const diff = await workspace.commits.diff(own, commit);
    incoming[seat] = diff.length > MAX_INCOMING_CHARS ? TOO_LONG : diff;
  }

  const open = workspace.integration.conflicts();
  const conflict = open && { seat: open.seat, paths: pathsOf(open.conflicts) };
  const change =
    commit === workshop.code.commit ? null : await readChange(workshop, workspace, commit);
  await workshop.change((stored) => {
    const hadConflict = codeOf(stored).conflict !== null;
    updateCode(stored, { ...change, conflict, uncommitted, incoming, touched: {} });
    if (change) {
      const paths = pathsOf(change.files).join(", ");
      stored.report("commit", null, commit, `Merged as ${shortCommit(commit)}: ${paths}`);
    }
    if (conflict && !hadConflict) {
      stored.report(
        "commit",
        conflict.seat,
        null,
        `must resolve a conflict in ${conflict.paths.join(", ")}`,
      );
    }
  });
  for (const seat of SEATS) workshop.announceTreeChange(seat);
}

function whatToKeep(stored: StoredRun): CodeRecord["touched"] {
  const keeper = stored.run.step.parts.find(({ review }) => review?.keepsEdits)?.seat;
  const { touched } = codeOf(stored);
  return keeper ? { ...touched, [keeper]: "commit" } : touched;
}

/** The user may have edited the worktree too, so what is undone is kept as a patch. */
async function undo(workshop: Workshop, { trees, commits }: Workspace, seat: Seat): Promise<void> {
  const changed = await trees[seat].snapshot().catch((error: unknown) => {
    // Too much for a commit is a command's output, and nobody's edit.
    if (errorCodeOf(error) !== "too_large") throw error;
  });
  if (changed && changed.commit !== changed.head) {
    const file = join(workshop.runsDir, `undone-${shortCommit(changed.commit)}.patch`);
    await mkdir(workshop.runsDir, { recursive: true });
    await writeFile(file, await commits.patch(changed.head, changed.commit));
    const text = `Edits in its worktree outside drafting were undone, and are kept in ${file}`;
    await workshop.change((stored) => stored.notice(text, seat));
  }
  await trees[seat].discardChanges();
}

async function commitSeat(
  workshop: Workshop,
  workspace: Workspace,
  seat: Seat,
): Promise<CodeRecord["uncommitted"]> {
  const { run, seats } = workshop.stored.state;
  const message = `${excerpt(run.goal, 60)}\n\nThe ${seat}'s work in step ${run.step.number} of collaboration ${run.id}.`;
  try {
    const { leftOut, changes } = await workspace.trees[seat].commit(seats[seat].agent, message);
    await workshop.change((stored) => {
      const { contributed } = codeOf(stored);
      const paths = new Set([...(contributed[seat] ?? []), ...pathsOf(changes)]);
      updateCode(stored, { contributed: { ...contributed, [seat]: [...paths] } });
    });
    return leftOut.map(({ path, reason }) => {
      return {
        seat,
        blocking: false,
        text: `Left out of the commit: ${quoted(path)} (${reason}).`,
      };
    });
  } catch (error) {
    if (errorCodeOf(error) !== "too_large") throw error;
    const text = `Your work could not be committed. ${messageOf(error)}`;
    return [{ seat, blocking: true, text }];
  }
}

async function readChange(workshop: Workshop, { commits, repository }: Workspace, commit: string) {
  const { base, subfolder } = workshop.code;
  const diff = await commits.diff(base, commit);
  const files = (await commits.changes(base, commit)).map((file) => fileChangeSchema.parse(file));
  return {
    commit,
    tree: await repository.git.treeOf(commit),
    files,
    instructions: await readInstructions(commits, base, [subfolder, ...pathsOf(files)]),
    diff: diff.length > MAX_DIFF_CHARS ? null : diff,
    notices: await reviewChanges(commits, { base, commit }, commandsOf(workshop.code)),
  };
}

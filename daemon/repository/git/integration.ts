import pLimit from "p-limit";
import { nameSome } from "../../present/plain-text";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { requireSize } from "../files/files";
import { isBinary, splitLines, withLineEndingsOf } from "../files/text";
import { MODE, type Version } from "./commit-reader";
import { agentIdentity } from "./git";
import { attemptMerge, type Conflict } from "./merge";
import { type Edit, editOf, type PrivateRepository } from "./private-repository";
import { pathsOf } from "./scanner";
import type { Seat, StateFile, TreeName } from "./state";
import type { Worktree } from "./worktree";

export interface PendingMerge {
  seat: Seat;
  ours: string;
  theirs: string;
  /** The merged files so far, with markers in those that are still open. */
  merged: string;
  open: Conflict[];
}

export interface OpenConflict {
  path: string;
  /** "Ours" is the integration; "theirs" is the seat whose work is being merged into it. */
  kind: "both_changed" | "only_ours" | "only_theirs" | "neither";
}

export type MergeOutcome =
  | { status: "merged"; commit: string }
  | { status: "conflicted"; seat: Seat; conflicts: OpenConflict[] };

export type Resolution = { take: "ours" | "theirs" | "delete" } | { content: string };

/** Merges the seats' commits. The integration's branch and folder never hold half a merge. */
export class Integration {
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly repository: PrivateRepository,
    private readonly state: StateFile,
    private readonly trees: Record<TreeName, Worktree>,
  ) {}

  /** Merges what a seat has committed. While conflicts are open, it only reports those. */
  merge(seat: Seat, agent: string): Promise<MergeOutcome> {
    return this.oneAtATime(async () => {
      if (this.state.current.merge) {
        const earlier = await this.finishIfResolved(this.state.current.merge, agent);
        if (earlier.status === "conflicted") return earlier;
      }
      const { git } = this.repository;
      const ours = await this.trees.integration.head();
      const theirs = await this.trees[seat].head();
      if (await git.isAncestor(theirs, ours)) return this.conclude(ours);
      if (await git.isAncestor(ours, theirs)) return this.conclude(theirs);

      const { merged, conflicts } = await attemptMerge(this.repository, ours, theirs);
      return this.finishIfResolved({ seat, ours, theirs, merged, open: conflicts }, agent);
    });
  }

  /** Brings the integration to a seat's worktree, unless that has commits which are not merged. */
  bringBack(seat: Seat): Promise<string> {
    return this.oneAtATime(async () => {
      const commit = await this.trees.integration.head();
      const tree = this.trees[seat];
      if (await this.repository.git.isAncestor(await tree.head(), commit))
        await tree.moveTo(commit);
      return commit;
    });
  }

  /** Null unless a merge waits for resolutions. */
  conflicts(): { seat: Seat; conflicts: OpenConflict[] } | null {
    const { merge } = this.state.current;
    return merge && { seat: merge.seat, conflicts: merge.open.map(describe) };
  }

  /** The file with its markers; null if it is binary or gone, when only a side can be taken. */
  async readConflict(path: string): Promise<string | null> {
    const { merge } = this.openConflict(path);
    const bytes = await this.repository.commits.readFile(merge.merged, path);
    return bytes && !isBinary(bytes) ? bytes.toString() : null;
  }

  /** Settles one conflicted file. The last one completes the merge, under `agent`'s name. */
  resolve(path: string, resolution: Resolution, agent: string): Promise<MergeOutcome> {
    return this.oneAtATime(async () => {
      const { merge, conflict } = this.openConflict(path);
      const edit = await this.editFor(conflict, resolution);
      const merged = await this.repository.withEdits(merge.merged, [edit]);
      const open = merge.open.filter((other) => other !== conflict);
      return this.finishIfResolved({ ...merge, merged, open }, agent);
    });
  }

  private async finishIfResolved(merge: PendingMerge, agent: string): Promise<MergeOutcome> {
    this.state.update({ merge });
    if (merge.open.length > 0) {
      return { status: "conflicted", seat: merge.seat, conflicts: merge.open.map(describe) };
    }
    const { git } = this.repository;
    // It has moved on only if this merge was committed just before a crash.
    const head = (await this.trees.integration.snapshot()).head;
    if (head !== merge.ours) return this.conclude(head);

    const commit = await git.commitTree({
      tree: await git.treeOf(merge.merged),
      parents: [merge.ours, merge.theirs],
      message: `Merge the ${merge.seat}'s work`,
      by: agentIdentity(agent),
    });
    return this.conclude(commit);
  }

  private async conclude(commit: string): Promise<MergeOutcome> {
    await this.trees.integration.moveTo(commit);
    this.state.update({ merge: null });
    return { status: "merged", commit };
  }

  private openConflict(path: string) {
    const { merge } = this.state.current;
    const conflict = merge?.open.find((candidate) => candidate.path === path);
    if (merge && conflict) return { merge, conflict };
    const open = merge ? `These are: ${nameSome(pathsOf(merge.open))}.` : "No file is.";
    throw new BridgeError("not_found", `"${path}" is not in conflict. ${open}`);
  }

  private async editFor({ path, ours, theirs }: Conflict, resolution: Resolution): Promise<Edit> {
    if ("take" in resolution) {
      return editOf(path, { ours, theirs, delete: null }[resolution.take]);
    }
    requireSize(resolution.content);
    const sides = [ours, theirs].filter((side) => side !== null);
    const blobs = await this.repository.commits.blobs(sides.map(({ id }) => id));
    const texts = [...blobs.values()].map((bytes) => bytes.toString());
    refuseMarkers(path, resolution.content, texts);
    const content = Buffer.from(withLineEndingsOf(texts[0] ?? "", resolution.content));
    return { path, mode: modeOf(sides), content };
  }
}

function describe({ path, ours, theirs }: Conflict): OpenConflict {
  if (ours) return { path, kind: theirs ? "both_changed" : "only_ours" };
  return { path, kind: theirs ? "only_theirs" : "neither" };
}

function modeOf(sides: Version[]): string {
  return sides.some(({ mode }) => mode === MODE.executable) ? MODE.executable : MODE.file;
}

/** A line that a side already had, such as a heading's underline, is no marker. */
function refuseMarkers(path: string, content: string, sides: string[]): void {
  const known = new Set(sides.flatMap(splitLines));
  const isMarker = (line: string) => /^([<>|]{7}( |$)|={7}$)/.test(line) && !known.has(line);
  const index = splitLines(content).findIndex(isMarker);
  if (index >= 0) {
    throw invalidInput(
      `Line ${index + 1} of "${path}" is still a conflict marker. Remove the markers.`,
    );
  }
}

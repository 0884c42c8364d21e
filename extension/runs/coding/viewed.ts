// Which changed files the user has marked as viewed, and what they held then.
import type * as vscode from "vscode";
import type { Changes, Side } from "./comparisons";

const KEY = "viewedFiles";
const RUNS_KEPT = 100;

export type TreeFile = Changes["files"][number];

interface Mark {
  side: Side;
  path: string;
  /** The id of the content that was viewed; null for a deletion. */
  blob: string | null;
  /** A commit that holds that content. */
  commit: string;
  binary: boolean;
}

/** A file as one side of a run had it at a commit. */
export interface Sighting {
  id: string;
  side: Side;
  commit: string;
  file: TreeFile;
}

/** A file to show, and the commit to compare it with if that is not the base. */
export type UnseenFile = TreeFile & { seenAt?: string };

export class ViewedFiles {
  constructor(
    private readonly memory: Pick<vscode.Memento, "get" | "update">,
    private readonly changed: (id: string) => void,
  ) {}

  /** A mark holds for that content on any side, so a merge does not ask for a second look. */
  stateOf(id: string, side: Side, file: TreeFile): "viewed" | "changed" | "new" {
    if (this.marksOf(id).some((mark) => isOfContent(mark, file))) return "viewed";
    return this.lastLook(id, side, file.path) ? "changed" : "new";
  }

  countFor(id: string): number {
    return this.marksOf(id).length;
  }

  async set({ id, side, commit, file }: Sighting, isViewed: boolean): Promise<void> {
    const { path, blob, binary } = file;
    const isReplaced = (mark: Mark) =>
      isOfContent(mark, file) || (mark.path === path && mark.side === side);
    const marks = this.marksOf(id).filter((mark) => !isReplaced(mark));
    if (isViewed) marks.push({ side, path, blob, commit, binary });
    const others = this.stored.filter(([other]) => other !== id);
    await this.memory.update(KEY, [...others, [id, marks]].slice(-RUNS_KEPT));
    this.changed(id);
  }

  /** What is not viewed yet. That includes a viewed change that the agent has since taken back. */
  unseen(id: string, side: Side, files: TreeFile[]): UnseenFile[] {
    const changed = files
      .filter((file) => this.stateOf(id, side, file) !== "viewed")
      .map((file) => {
        const mark = this.lastLook(id, side, file.path);
        return mark ? { ...file, ...since(mark, file.blob === null) } : file;
      });
    const paths = new Set(files.map(({ path }) => path));
    const takenBack = this.marksOf(id)
      .filter((mark) => mark.side === side && !paths.has(mark.path))
      .map((mark) => ({ ...mark, ...since(mark, false), addedLines: 0, removedLines: 0 }));
    return [...changed, ...takenBack];
  }

  /** An agent's work reaches the integration, so a look at any side counts there. */
  private lastLook(id: string, side: Side, path: string): Mark | undefined {
    return this.marksOf(id).findLast(
      (mark) => mark.path === path && (mark.side === side || side === "integration"),
    );
  }

  private marksOf(id: string): Mark[] {
    return this.stored.find(([other]) => other === id)?.[1] ?? [];
  }

  private get stored(): [id: string, marks: Mark[]][] {
    return this.memory.get(KEY, []);
  }
}

function isOfContent(mark: Mark, { path, blob }: TreeFile): boolean {
  return mark.path === path && mark.blob === blob;
}

function since({ path, blob, commit }: Mark, isDeleted: boolean) {
  const status: TreeFile["status"] = blob === null ? "added" : "modified";
  return { oldPath: path, seenAt: commit, status: isDeleted ? "deleted" : status } as const;
}

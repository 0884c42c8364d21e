import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Extras } from "./extras";
import type { PendingMerge } from "./integration";

export const STATE_FILE = "workspace.json";

/** The two worktrees in which changes are written, to be merged into the third. */
export type Seat = "initiator" | "peer";
export type TreeName = Seat | "integration";
export const TREE_NAMES: TreeName[] = ["initiator", "peer", "integration"];

export interface State {
  id: string;
  userRoot: string;
  base: string;
  /** Only a ready workspace can hold work; any other may be removed. */
  stage: "creating" | "ready" | "removing";
  extras: Extras;
  /** What the trees were given besides their commit, which is in none. */
  setUpPaths: string[];
  /** Work that was begun on a tree, so that it can be finished after a crash. */
  unfinished: Partial<Record<string, { movingTo?: string }>>;
  merge: PendingMerge | null;
  /** By tree: the key of the installation that it has been given. */
  furnished?: Partial<Record<string, string>>;
}

/** What Git does not record about a workspace, in a file beside its worktrees. */
export class StateFile {
  private constructor(
    readonly dir: string,
    private value: State,
  ) {}

  static read(dir: string): StateFile | undefined {
    const file = join(dir, STATE_FILE);
    if (!existsSync(file)) return undefined;
    return new StateFile(dir, JSON.parse(readFileSync(file, "utf8")) as State);
  }

  static create(dir: string, start: Pick<State, "id" | "userRoot" | "base">): StateFile {
    const file = new StateFile(dir, {
      ...start,
      stage: "creating",
      extras: { submodules: [], lfs: [], missing: [] },
      setUpPaths: [],
      unfinished: {},
      merge: null,
    });
    file.update({});
    return file;
  }

  get current(): Readonly<State> {
    return this.value;
  }

  update(changes: Partial<State>): void {
    const next = { ...this.value, ...changes };
    writeFileAtomic.sync(join(this.dir, STATE_FILE), JSON.stringify(next, null, 2));
    this.value = next;
  }
}

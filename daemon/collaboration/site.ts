import { join } from "node:path";
import { repositoryConfig } from "../config/repositories";
import type { RepositoryConfig } from "../config/schema";
import type { Seat } from "../protocol/collaboration";
import { type Context, exportDir, worktreesDir } from "./context";
import type { Board } from "./state/board";
import type { Boards } from "./state/boards";
import { type Code, codeOf } from "./coding/code-state";
import type { Files } from "./coding/files/files";
import { removeFolder } from "./coding/files/remove";
import { UserRepository } from "./coding/git/user-repository";
import { Workspace } from "./coding/git/workspace";
import { checkOutSnapshot } from "./snapshot/checkout";

/** Where the work of one run happens: its stored state and, for code, its worktrees and grants. */
export class Site {
  private opened: Promise<Workspace> | undefined;

  /** Set by `layOutSnapshot`, if the run has a snapshot. */
  snapshotFiles: Files | null = null;

  constructor(
    readonly context: Context,
    private readonly boards: Boards,
    readonly id: string,
  ) {}

  get dir(): string {
    return worktreesDir(this.context, this.id);
  }

  get board(): Board {
    return this.boards.read(this.id);
  }

  get code(): Code {
    return codeOf(this.board);
  }

  /** As the config has them now, so that a missing grant can be added and the run continued. */
  get grants(): RepositoryConfig {
    return repositoryConfig(this.context.config.current(), this.code.repository);
  }

  change<Result>(change: (board: Board) => Result): Promise<Result> {
    return this.boards.change(this.id, change);
  }

  announceTreeChange(seat: Seat): void {
    const payload = { type: "tree_changed", seat } as const;
    this.context.events.broadcast({ topic: "collaboration", subject: this.id, payload });
  }

  logFile(run: number): string {
    return join(exportDir(this.context, this.id), "runs", `${run}.log`);
  }

  async layOutSnapshot(): Promise<void> {
    if (this.snapshotFiles) return;
    const [snapshot] = this.board.all("snapshots");
    if (snapshot) this.snapshotFiles = await checkOutSnapshot(this.snapshotDir, snapshot);
  }

  /** A run that rests needs no copy on disk. */
  async removeSnapshot(): Promise<void> {
    this.snapshotFiles = null;
    if (this.board.run.repository !== null) await removeFolder(this.snapshotDir);
  }

  private get snapshotDir(): string {
    return join(this.context.paths.stateDir, "snapshots", this.id);
  }

  workspace(): Promise<Workspace> {
    this.opened ??= this.open().catch((error: unknown) => {
      this.opened = undefined;
      throw error;
    });
    return this.opened;
  }

  private async open(): Promise<Workspace> {
    const { stage, repository: root, base } = this.code;
    if (stage !== "new") return Workspace.open(this.dir);
    const repository = await UserRepository.open(root);
    return Workspace.create({
      dir: this.dir,
      id: this.id,
      repository,
      base,
      copy: this.grants.copy,
    });
  }
}

/** One Site for each run, because a workspace orders the work on its folder. */
export class Sites {
  private readonly sites = new Map<string, Site>();

  constructor(
    private readonly context: Context,
    private readonly boards: Boards,
  ) {}

  of(id: string): Site {
    const site = this.sites.get(id) ?? new Site(this.context, this.boards, id);
    this.sites.set(id, site);
    return site;
  }

  forget(id: string): void {
    this.sites.delete(id);
  }
}

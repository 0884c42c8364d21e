import { join } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import type { CollaborationEvent } from "../../protocol/collaboration-api";
import type { Files } from "../../repository/files/files";
import { checkOutSnapshot } from "../../repository/snapshots/checkout";
import { CommitStore } from "../../repository/snapshots/store";
import { type Context, exportDir } from "./context";
import { Scratch } from "./snapshot/scratch";
import type { RunStore } from "./state/run-store";
import type { StoredRun } from "./state/stored-run";

/** What the daemon holds open for one run. All of it can be made again from the stored state. */
export class ActiveRun {
  /** Set by `layOutSnapshot`, if the run has a snapshot. */
  snapshotFiles: Files | null = null;
  private openScratch: Scratch | undefined;

  constructor(
    readonly context: Context,
    readonly runStore: RunStore,
    readonly id: string,
  ) {}

  get stored(): StoredRun {
    return this.runStore.read(this.id);
  }

  /** It reads every commit of the run's repository, and those that only the bridge has. */
  store(): Promise<CommitStore> {
    return CommitStore.open(this.context.paths.stateDir, this.stored.run.repository ?? "");
  }

  change<Result>(change: (stored: StoredRun) => Result): Promise<Result> {
    return this.runStore.change(this.id, change);
  }

  /** To those who watch now. It is not stored. */
  announce(payload: CollaborationEvent): void {
    this.context.events.broadcast({ topic: "collaboration", subject: this.id, payload });
  }

  get runsDir(): string {
    return join(exportDir(this.context, this.id), "runs");
  }

  logFile(run: number): string {
    return join(this.runsDir, `${run}.log`);
  }

  /** Where commands run on the snapshot. */
  get scratch(): Scratch {
    return (this.openScratch ??= new Scratch(this, join(this.snapshotDir, "scratch")));
  }

  async layOutSnapshot(): Promise<void> {
    if (this.snapshotFiles) return;
    const [snapshot] = this.stored.all("snapshots");
    if (!snapshot) return;
    this.snapshotFiles = await checkOutSnapshot(
      this.snapshotDir,
      await this.store(),
      snapshot.commit,
    );
  }

  /** A run that rests needs no copy on disk. */
  async removeSnapshot(): Promise<void> {
    this.snapshotFiles = null;
    await this.closeScratch();
    if (this.stored.run.repository !== null) await removeFolder(this.snapshotDir);
  }

  async closeScratch(): Promise<void> {
    await this.openScratch?.close();
    this.openScratch = undefined;
  }

  private get snapshotDir(): string {
    return join(this.context.paths.stateDir, "snapshots", this.id);
  }
}

export class ActiveRuns {
  private readonly runs = new Map<string, ActiveRun>();

  constructor(
    private readonly context: Context,
    private readonly runStore: RunStore,
  ) {}

  of(id: string): ActiveRun {
    const active = this.runs.get(id) ?? new ActiveRun(this.context, this.runStore, id);
    this.runs.set(id, active);
    return active;
  }

  async close(): Promise<void> {
    await Promise.all([...this.runs.values()].map((active) => active.closeScratch()));
  }

  forget(id: string): void {
    this.runs.delete(id);
  }
}

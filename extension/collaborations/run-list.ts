import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { messageOf } from "../../daemon/protocol/errors";
import type { Caller } from "../daemon-link";

export const PAGE_SIZE = 50;

export interface RunListListener {
  /** Runs were added or removed. */
  listChanged(): void;
  runChanged(run: Summary): void;
}

/** The newest collaborations, kept current. Reads go one at a time, so an old answer never wins. */
export class RunList {
  /** Why a read has failed since the last reset. */
  problem: string | undefined;
  private readonly byId = new Map<string, Summary>();
  private readonly stale = new Set<string>();
  private cursor: string | null = null;
  private reads = Promise.resolve();

  constructor(
    private readonly daemon: Caller,
    private readonly listener: RunListListener,
  ) {}

  /** Newest first. */
  get runs(): Summary[] {
    return [...this.byId.values()].sort((a, b) => b.createdAt - a.createdAt);
  }

  get hasOlder(): boolean {
    return this.cursor !== null;
  }

  /** Forgets what is loaded, then reads the first page if there is a daemon to ask. */
  reset(connected: boolean): Promise<void> {
    return this.inTurn(async () => {
      this.byId.clear();
      this.cursor = null;
      this.problem = undefined;
      if (connected) await this.readPage();
      this.listener.listChanged();
    });
  }

  /** Resolves when what has been asked for so far is read. */
  settled(): Promise<void> {
    return this.reads;
  }

  loadOlder(): Promise<void> {
    return this.inTurn(async () => {
      if (this.cursor === null) return;
      await this.readPage();
      this.listener.listChanged();
    });
  }

  /** Reads one run again. A burst of calls for it makes one read. */
  refresh(id: string): Promise<void> {
    this.stale.add(id);
    return this.inTurn(async () => {
      if (!this.stale.delete(id)) return;
      const run = await this.daemon.call(collaborationMethods.summary, { id });
      const known = this.byId.has(run.id);
      this.byId.set(run.id, run);
      if (known) this.listener.runChanged(run);
      else this.listener.listChanged();
    });
  }

  private async readPage(): Promise<void> {
    const page = await this.daemon.call(collaborationMethods.list, {
      limit: PAGE_SIZE,
      cursor: this.cursor ?? undefined,
    });
    for (const run of page.collaborations) this.byId.set(run.id, run);
    this.cursor = page.nextCursor;
  }

  private inTurn(read: () => Promise<void>): Promise<void> {
    this.reads = this.reads.then(read).catch((error: unknown) => {
      this.problem = messageOf(error);
      this.listener.listChanged();
    });
    return this.reads;
  }
}

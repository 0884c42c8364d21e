import { messageOf } from "../../daemon/host/errors";
import { isInside } from "../../daemon/host/locations";
import { hasWords } from "../../daemon/present/plain-text";
import type { Status, Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import type { Caller } from "../daemon/link";
import { repositoriesOf } from "./title";

export const PAGE_SIZE = 50;

export type Section = "here" | "elsewhere";

export interface RunFilter {
  text?: string;
  status?: Status[];
  /** The root of a checkout. */
  repository?: string;
}

export interface RunListListener {
  /** Runs were added or removed. */
  listChanged(): void;
  runChanged(run: Summary): void;
}

/** The newest collaborations, kept current. Reads go one at a time, so an old answer never wins. */
export class RunList {
  /** Why a read has failed since the last reset. */
  problem: string | undefined;
  filter: RunFilter = {};
  private readonly byId = new Map<string, Summary>();
  private readonly stale = new Set<string>();
  private readonly cursors = new Map<Section, string | null>();
  private folders: string[] = [];
  private reads = Promise.resolve();

  constructor(
    private readonly daemon: Caller,
    private readonly listener: RunListListener,
  ) {}

  find(id: string): Summary | undefined {
    return this.byId.get(id);
  }

  /** With no folder open, every run is this window's. */
  isHere({ workspace, repository }: Summary): boolean {
    const { folders } = this;
    return folders.length === 0 || isWithin(workspace, folders) || isWithin(repository, folders);
  }

  /** The daemon filters the pages. This is for the runs that start or change afterwards. */
  matches(run: Summary): boolean {
    const { text = "", status = [run.status], repository = run.repository } = this.filter;
    const isOfKind = status.includes(run.status) && repository === run.repository;
    return isOfKind && (text === "" || hasWords(run.goal, text));
  }

  /** Newest first. */
  runsIn(section: Section): Summary[] {
    return [...this.byId.values()]
      .filter((run) => this.matches(run) && this.isHere(run) === (section === "here"))
      .sort((a, b) => b.createdAt - a.createdAt);
  }

  /** Those of the runs in its section. */
  repositoriesBeside(run: Summary): Set<string> {
    const isHere = this.isHere(run);
    return repositoriesOf([...this.byId.values()].filter((each) => this.isHere(each) === isHere));
  }

  hasOlder(section: Section): boolean {
    return Boolean(this.cursors.get(section));
  }

  /** Forgets what is loaded, then reads the first pages if there is a daemon to ask. */
  reset(connected: boolean, folders: string[], filter?: RunFilter): Promise<void> {
    return this.inTurn(async () => {
      this.byId.clear();
      this.cursors.clear();
      this.folders = folders;
      this.filter = filter ?? this.filter;
      this.problem = undefined;
      if (connected) await this.readPage("here");
      if (connected && folders.length > 0) await this.readPage("elsewhere");
      this.listener.listChanged();
    });
  }

  /** Resolves when what has been asked for so far is read. */
  settled(): Promise<void> {
    return this.reads;
  }

  loadOlder(section: Section): Promise<void> {
    return this.inTurn(async () => {
      if (!this.hasOlder(section)) return;
      await this.readPage(section);
      this.listener.listChanged();
    });
  }

  /** Reads one run again. A burst of calls for it makes one read. */
  refresh(id: string): Promise<void> {
    this.stale.add(id);
    return this.inTurn(async () => {
      if (!this.stale.delete(id)) return;
      const run = await this.daemon.call(collaborationMethods.summary, { id });
      const before = this.byId.get(run.id);
      const wasListed = before !== undefined && this.matches(before);
      this.byId.set(run.id, run);
      if (wasListed !== this.matches(run)) this.listener.listChanged();
      else if (wasListed) this.listener.runChanged(run);
    });
  }

  private async readPage(section: Section): Promise<void> {
    const page = await this.daemon.call(collaborationMethods.list, {
      ...this.filter,
      limit: PAGE_SIZE,
      cursor: this.cursors.get(section) ?? undefined,
      workspace: this.folders.length > 0 ? this.folders : undefined,
      elsewhere: section === "elsewhere",
    });
    for (const run of page.collaborations) this.byId.set(run.id, run);
    this.cursors.set(section, page.nextCursor);
  }

  private inTurn(read: () => Promise<void>): Promise<void> {
    this.reads = this.reads.then(read).catch((error: unknown) => {
      this.problem = messageOf(error);
      this.listener.listChanged();
    });
    return this.reads;
  }
}

function isWithin(path: string | null, folders: string[]): boolean {
  return path !== null && folders.some((folder) => isInside(path, folder));
}

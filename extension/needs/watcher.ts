import pLimit from "p-limit";
import * as vscode from "vscode";
import { allPages } from "../../daemon/client/pages";
import { messageOf } from "../../daemon/host/errors";
import type { Status } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import type { BridgeEvent } from "../../daemon/protocol/events";
import { routineMethods } from "../../daemon/protocol/routine-api";
import type { DaemonLink } from "../daemon/link";
import type { Log } from "../ui/log";
import { type Need, needsOf, type Work } from "./needs";

const DISMISSED_KEY = "dismissedNeeds";
const DISMISSALS_KEPT = 2000;
const NO_WORK: Work = { runs: [], threads: [], routines: [] };

/** Keeps the list of what needs the user. Events only say when to read the daemon's state again. */
export class NeedsWatcher {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  current: Need[] = [];

  private work = NO_WORK;
  private readonly stale = new Set<keyof Work>();
  private readonly inTurn = pLimit(1);
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly link: DaemonLink,
    private readonly memory: vscode.Memento,
    private readonly log: Log,
  ) {
    this.listeners = [
      link.onDidChangeState(() => this.refresh("runs", "threads", "routines")),
      link.onEvent((event) => this.refresh(...outdatedBy(event))),
      // Another window may have dismissed some.
      vscode.window.onDidChangeWindowState(() => this.publish()),
    ];
  }

  /** Only a failure can be dismissed. What waits for an answer stays until it has one. */
  async dismiss(needs: Need[]): Promise<void> {
    const keys = needs.filter(({ kind }) => kind === "look").map(({ key }) => key);
    await this.memory.update(DISMISSED_KEY, [...this.dismissed, ...keys].slice(-DISMISSALS_KEPT));
    this.publish();
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.listeners).dispose();
  }

  private get dismissed(): string[] {
    return this.memory.get<string[]>(DISMISSED_KEY, []);
  }

  /** A burst of events makes one read. */
  private refresh(...parts: (keyof Work)[]): void {
    for (const part of parts) {
      this.stale.add(part);
      this.inTurn(() => this.read(part)).catch((error: unknown) =>
        this.log.warn(`What needs you: ${messageOf(error)}`),
      );
    }
  }

  private async read(part: keyof Work): Promise<void> {
    if (!this.stale.delete(part)) return;
    const readers = {
      runs: () => this.haltedRuns(),
      threads: () => this.busyThreads(),
      routines: async () => (await this.link.call(routineMethods.list, {})).routines,
    };
    const isConnected = this.link.state === "connected";
    this.work = isConnected ? { ...this.work, [part]: await readers[part]() } : NO_WORK;
    this.publish();
  }

  private publish(): void {
    const dismissed = new Set(this.dismissed);
    const needs = needsOf(this.work).filter(({ key }) => !dismissed.has(key));
    if (JSON.stringify(needs) === JSON.stringify(this.current)) return;
    this.current = needs;
    this.changed.fire();
  }

  private async haltedRuns(): Promise<Work["runs"]> {
    const status: Status[] = ["waiting", "paused", "degraded"];
    const pages = await allPages((page) =>
      this.link.call(collaborationMethods.list, { status, ...page }),
    );
    return Promise.all(
      pages
        .flatMap(({ collaborations }) => collaborations)
        .map(async (run) =>
          run.status === "waiting" ? this.link.call(collaborationMethods.get, { id: run.id }) : run,
        ),
    );
  }

  private async busyThreads(): Promise<Work["threads"]> {
    const pages = await allPages((page) =>
      this.link.call(conversationMethods.list, { busy: true, ...page }),
    );
    return pages.flatMap(({ threads }) => threads);
  }
}

function outdatedBy({ topic, payload }: BridgeEvent): (keyof Work)[] {
  if (topic === "routine") return ["routines"];
  if (topic === "thread") return payload.type === "stream" ? [] : ["threads"];
  if (topic !== "collaboration") return [];
  // One of two questions can be answered while the run goes on waiting.
  const isOfLedger = payload.type === "activity" && payload.kind === "ledger";
  return payload.type === "status" || isOfLedger ? ["runs"] : [];
}

import * as vscode from "vscode";
import type { CollaborationEvent } from "../../daemon/protocol/collaboration-api";
import type { DaemonLink } from "../daemon/link";

/** Answers about runs, each kept until an event outdates it. Nothing is read until it is wanted. */
export class RunCache<Value> {
  protected readonly changed = new vscode.EventEmitter<string>();
  /** Gives the id of a run that is to be shown anew, as when its answers were dropped. */
  readonly onDidChange = this.changed.event;

  private readonly runs = new Map<string, Map<string, Promise<Value>>>();
  private readonly expiring = new Set<string>();
  private readonly listeners: vscode.Disposable[];

  constructor(link: DaemonLink, outdates: (event: CollaborationEvent) => boolean) {
    this.listeners = [
      link.onEvent(({ topic, subject, payload }) => {
        if (topic === "collaboration" && outdates(payload)) void this.expire(subject);
      }),
      link.onDidChangeState((state) => {
        if (state === "connected") for (const id of this.runs.keys()) void this.expire(id);
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.listeners).dispose();
  }

  protected remember(id: string, key: string, read: () => Promise<Value>): Promise<Value> {
    const answers = this.runs.get(id) ?? new Map<string, Promise<Value>>();
    this.runs.set(id, answers);
    const known = answers.get(key);
    if (known) return known;

    const answer = read();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  }

  /** It waits for the reads under way, so that a burst of events cannot pile more upon them. */
  private async expire(id: string): Promise<void> {
    if (this.expiring.has(id)) return;
    this.expiring.add(id);
    await Promise.allSettled([...(this.runs.get(id)?.values() ?? [])]);
    this.expiring.delete(id);
    if (this.runs.delete(id)) this.changed.fire(id);
  }
}

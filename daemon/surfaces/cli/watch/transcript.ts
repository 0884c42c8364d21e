import type { DaemonClient } from "../../../client/client";
import { readMessages } from "../../../client/pages";
import type { Message, Summary } from "../../../protocol/collaboration";
import type { CollaborationEvent } from "../../../protocol/collaboration-api";
import type { BridgeEvent } from "../../../protocol/events";
import { excerpt } from "../../../present/plain-text";
import { actorName, counted } from "../../../present/wording";
import type { Line, Output } from "../output";
import { progressLine } from "../render/code";
import { messageHeading } from "../render/ledger";

export type RunEvent = Extract<BridgeEvent, { topic: "collaboration" }>;

const TURN_ENDINGS = {
  completed: "ended its turn",
  interrupted: "was interrupted",
  failed: "failed",
};

/** Prints a run's events. Each message is printed once, in full, however it comes to be known. */
export class Transcript {
  private readonly messages = new Map<string, Message>();
  private readonly printed = new Set<string>();

  constructor(
    private readonly run: Summary,
    private readonly output: Output,
    private readonly jsonEvents: boolean,
  ) {}

  async show(daemon: DaemonClient, event: RunEvent): Promise<void> {
    const { payload } = event;
    if (payload.type === "activity" && payload.kind === "message" && payload.ref !== null) {
      if (!this.messages.has(payload.ref)) await this.readNewMessages(daemon);
      const message = this.messages.get(payload.ref);
      if (message) {
        this.showMessage(event, message);
        return;
      }
    }
    this.emit(event, eventLines(this.run, payload, event.at));
  }

  /** For when the daemon no longer has the events: messages are kept for good. */
  async showMissedMessages(daemon: DaemonClient): Promise<void> {
    await this.readNewMessages(daemon);
    this.output.print(["Earlier events are no longer kept, so only their messages follow."]);
    for (const message of this.messages.values()) {
      const { id: ref, author: actor, createdAt: at } = message;
      const text = excerpt(message.text, 300);
      const payload = { type: "activity", kind: "message", actor, ref, text } as const;
      const event = { id: null, at, topic: "collaboration", subject: this.run.id } as const;
      this.showMessage({ ...event, payload }, message);
    }
  }

  private async readNewMessages(daemon: DaemonClient): Promise<void> {
    const last = [...this.messages.keys()].at(-1);
    for (const message of await readMessages(daemon, this.run.id, last)) {
      this.messages.set(message.id, message);
    }
  }

  private showMessage(event: RunEvent, message: Message): void {
    if (this.printed.has(message.id)) return;
    this.printed.add(message.id);
    const heading = `${clock(event.at)}  ${messageHeading(this.run, message)}`;
    this.emit({ ...event, message }, [heading, { quote: message.text }]);
  }

  private emit(value: RunEvent & { message?: Message }, lines: Line[]): void {
    if (this.jsonEvents) this.output.report(value, lines);
    else this.output.print(lines);
  }
}

function eventLines(run: Summary, event: CollaborationEvent, at: number): Line[] {
  if (event.type === "phase") return event.phase === "done" ? [] : ["", `== ${event.phase} ==`];
  if (event.type === "output") return [progressLine(event.line)];
  const text = describe(run, event);
  return text === undefined ? [] : [`${clock(at)}  ${text}`];
}

function describe(
  run: Summary,
  event: Exclude<CollaborationEvent, { type: "phase" | "output" }>,
): string | undefined {
  switch (event.type) {
    case "status":
      return `The run is ${event.status}.`;
    case "turn_started":
      return `${actorName(run, event.seat)} is working`;
    case "turn_ended":
      return `${actorName(run, event.seat)} ${TURN_ENDINGS[event.outcome]} (${counted(event.tokens, "token")})`;
    case "activity": {
      const text = excerpt(event.text, 300);
      return event.actor ? `${actorName(run, event.actor)}: ${text}` : text;
    }
    case "tree_changed":
      return undefined;
    case "stream": {
      if (event.event.type !== "research") return undefined;
      const verb = event.event.kind === "search" ? "searches for" : "reads";
      return `${actorName(run, event.seat)} ${verb}: ${excerpt(event.event.target, 200)}`;
    }
  }
}

function clock(epochMs: number): string {
  return new Date(epochMs).toTimeString().slice(0, 8);
}

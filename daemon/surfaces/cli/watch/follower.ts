import { EventEmitter, once } from "node:events";
import type { DaemonClient } from "../../../client/client";
import type { Status, Summary } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import type { Output } from "../output";
import { nextStepLines, waitingLines } from "../render/next-step";
import type { RunEvent, Transcript } from "./transcript";

const ENDED: Status[] = ["completed", "degraded", "cancelled"];

/** Keeps its place in one run's events from one connection to the next. */
export class Follower {
  private lastEventId = 0;
  /** Told by an event, and not yet acted on: a later event may show it to be history. */
  private newStatus: Status | undefined;

  constructor(
    /** As last read. */
    public run: Summary,
    private readonly transcript: Transcript,
    private readonly output: Output,
    private readonly options: { waitsForUser: boolean },
  ) {}

  /** Resolves when the run has ended. Throws `daemon_unavailable` when the connection has. */
  async follow(daemon: DaemonClient, signal: AbortSignal): Promise<void> {
    const queue: RunEvent[] = [];
    const news = new EventEmitter();
    const connection = { lost: false };
    daemon.onClose(() => {
      connection.lost = true;
      news.emit("news");
    });

    const filter = {
      topic: "collaboration" as const,
      subject: this.run.id,
      after: this.lastEventId,
    };
    const { missed, latestId } = await daemon.subscribe(filter, (event) => {
      if (event.topic === "collaboration") queue.push(event);
      news.emit("news");
    });
    if (missed) {
      this.run = await daemon.call(collaborationMethods.summary, { id: this.run.id });
      await this.transcript.showMissedMessages(daemon);
      this.newStatus = this.run.status;
      this.lastEventId = latestId;
    }

    for (;;) {
      const event = queue.shift();
      if (event) await this.take(daemon, event);
      else if (connection.lost) throw new BridgeError("daemon_unavailable", "The daemon has gone.");
      else if (this.newStatus === undefined) await once(news, "news", { signal });
      else if (await this.hasEnded(daemon, this.newStatus)) return;
    }
  }

  private async take(daemon: DaemonClient, event: RunEvent): Promise<void> {
    await this.transcript.show(daemon, event);
    this.lastEventId = event.id ?? this.lastEventId;
    if (event.payload.type === "status") this.newStatus = event.payload.status;
  }

  /** Also says what to type if the run is held up. */
  private async hasEnded(daemon: DaemonClient, told: Status): Promise<boolean> {
    const { id } = this.run;
    this.run = await daemon.call(collaborationMethods.summary, { id });
    // If they differ, the event that says so is on its way.
    const status = this.run.status === told ? told : "running";
    if (!this.options.waitsForUser && status !== "running") return true;
    if (status === "paused") this.output.print(nextStepLines(this.run));
    if (status === "waiting") {
      this.output.print(waitingLines(await daemon.call(collaborationMethods.get, { id })));
    }
    this.newStatus = undefined;
    return ENDED.includes(status);
  }
}

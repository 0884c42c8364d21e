import type { Inquiry, ThreadTurn } from "../../../protocol/conversation";
import type { ThreadEvent } from "../../../protocol/conversation-api";
import type { Context } from "../context";
import type { Place } from "../threads";
import type { Sender } from "./sender";
import { EMOJI, endingText, inquiryFiles, inquiryText, summaryLine } from "./turn-wording";
import { workingLine, WorkingPost } from "./working-post";

/** Kept with a turn, so that its answer finds the way back after any restart. */
export function originOf({ channelId, rootId }: Place): string {
  return `mattermost:${channelId}:${rootId}`;
}

export function placeOfOrigin(origin: string | null): Place | undefined {
  const [, channelId, rootId] = /^mattermost:(\w{26}):(\w{26})$/.exec(origin ?? "") ?? [];
  return channelId && rootId ? { channelId, rootId } : undefined;
}

/** Says in a thread what becomes of the turns that were started there. */
export class TurnReplies {
  private readonly working = new Map<string, WorkingPost>();

  constructor(
    private readonly context: Context,
    private readonly sender: Sender,
  ) {}

  listen(): void {
    this.context.conversations.observe((_thread, event) => this.onStored(event));
    this.context.events.listen(({ topic, payload }) => {
      if (topic !== "thread" || payload.type !== "stream") return;
      this.working.get(payload.turnId)?.take(payload.event);
    });
  }

  /** Runs inside the event's transaction, so a turn cannot end without its reply being queued. */
  private onStored(event: ThreadEvent): void {
    if (!("turnId" in event)) return;
    const turn = this.context.conversations.turn({ turn: event.turnId });
    const place = placeOfOrigin(turn.origin);
    if (!place) return;
    if (event.type === "turn_started") this.begin(turn, place);
    if (event.type === "turn_ended") this.end(turn, place);
    if ("inquiry" in event) this.ask(turn, place, event.inquiry);
  }

  private begin({ id, agent }: ThreadTurn, to: Place): void {
    const { outbox, clock } = this.context;
    const key = `turn:${id}:working`;
    outbox.queue({ key, to, text: workingLine(agent) }, { kind: "working" });
    const show = (text: string) => this.sender.preview(to.rootId, key, text);
    this.working.set(id, new WorkingPost(clock, agent, show));
  }

  private end(turn: ThreadTurn, to: Place): void {
    const { outbox } = this.context;
    this.working.get(turn.id)?.close();
    this.working.delete(turn.id);
    // Steering that was taken in, and queued turns that were dropped, have nothing to report.
    if (turn.status === "merged" || turn.startedAt === null) return;
    const files = turn.artifacts.map(({ path, name }) => ({ path, name }));
    outbox.queue({ key: `turn:${turn.id}:ending`, to, text: endingText(turn), files });
    outbox.conclude(`turn:${turn.id}:working`, summaryLine(turn));
  }

  private ask(turn: ThreadTurn, to: Place, inquiry: Inquiry): void {
    const { outbox, clock } = this.context;
    const key = `inquiry:${inquiry.id}`;
    const text = inquiryText(turn, inquiry, clock.now());
    if (inquiry.outcome !== null) {
      outbox.conclude(key, text);
      return;
    }
    const choices = inquiry.request.kind === "question" ? [EMOJI.no] : Object.values(EMOJI);
    const asks = { inquiry: inquiry.id, choices };
    outbox.queue({ key, to, text, files: inquiryFiles(inquiry) }, { asks });
  }
}

import type { Inquiry, LimitHold, ThreadTurn } from "../../../protocol/conversation";
import type { ThreadEvent } from "../../../protocol/conversation-api";
import type { TurnEvent } from "../../../protocol/turn";
import type { Context } from "../context";
import type { Place } from "../threads";
import type { Sender } from "./sender";
import {
  EMOJI,
  endingText,
  heldText,
  inquiryFiles,
  inquiryText,
  summaryLine,
} from "./turn-wording";
import { workingLine, WorkingPost } from "./working-post";

/** Kept with a turn, so that its answer finds the way back after any restart. */
export function originOf({ channelId, rootId }: Place): string {
  return `mattermost:${channelId}:${rootId}`;
}

export function placeOfOrigin(origin: string | null): Place | undefined {
  const [, channelId, rootId] = /^mattermost:(\w{26}):(\w{26})$/.exec(origin ?? "") ?? [];
  return channelId && rootId ? { channelId, rootId } : undefined;
}

/** Of its first attempt, and of the latest if it was held. */
function workingKeys({ id, startedAt }: ThreadTurn): [string, string] {
  return [`turn:${id}:working`, `turn:${id}:working:${startedAt ?? 0}`];
}

function isWork(event: TurnEvent): boolean {
  return event.type === "text" || (event.type === "progress" && event.kind !== "notice");
}

/** Says in a thread what becomes of the turns that were started there. */
export class TurnReplies {
  private readonly working = new Map<string, WorkingPost>();
  /** A turn that was held may be refused again at once, which is worth no post. */
  private readonly onceAtWork = new Map<string, () => void>();

  constructor(
    private readonly context: Context,
    private readonly sender: Sender,
  ) {}

  listen(): void {
    this.context.conversations.observe((_thread, event) => this.onStored(event));
    this.context.events.listen(({ topic, payload }) => {
      if (topic !== "thread" || payload.type !== "stream") return;
      if (isWork(payload.event)) this.onceAtWork.get(payload.turnId)?.();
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
    if (event.type === "turn_held") this.hold(turn, place, event.hold);
    if (event.type === "turn_ended") this.end(turn, place);
    if ("inquiry" in event) this.ask(turn, place, event.inquiry);
  }

  private begin(turn: ThreadTurn, to: Place): void {
    const { outbox, clock, store, log } = this.context;
    const { id, agent } = turn;
    const [firstKey, laterKey] = workingKeys(turn);
    const key = outbox.items.find({ key: firstKey }) ? laterKey : firstKey;
    const open = () => {
      if (this.working.has(id))
        outbox.queue({ key, to, text: workingLine(agent) }, { kind: "working" });
    };
    const show = (text: string) => this.sender.preview(to.rootId, key, text);
    this.working.set(id, new WorkingPost(clock, agent, show));
    if (key === firstKey) {
      open();
      return;
    }
    this.onceAtWork.set(id, () => {
      this.onceAtWork.delete(id);
      store.write(open).catch((err: unknown) => log.error({ err }, "Cannot store a working post"));
    });
  }

  /** Said once for each end that a limit is known to have. */
  private hold(turn: ThreadTurn, to: Place, hold: LimitHold): void {
    const { outbox, clock } = this.context;
    const key = `turn:${turn.id}:held:${hold.since}:${hold.resetIsKnown ? hold.until : ""}`;
    outbox.queue({ key, to, text: heldText(turn, hold, clock.now()) });
    this.stopShowing(turn, `_${turn.agent} met a usage limit._`);
  }

  private stopShowing(turn: ThreadTurn, lastText: string): void {
    this.working.get(turn.id)?.close();
    this.working.delete(turn.id);
    this.onceAtWork.delete(turn.id);
    for (const key of workingKeys(turn)) this.context.outbox.conclude(key, lastText);
  }

  private end(turn: ThreadTurn, to: Place): void {
    const { outbox } = this.context;
    // Steering that was taken in, and queued turns that were dropped, have nothing to report.
    if (turn.status === "merged" || turn.startedAt === null) return;
    const files = turn.artifacts.map(({ path, name }) => ({ path, name }));
    outbox.queue({ key: `turn:${turn.id}:ending`, to, text: endingText(turn), files });
    this.stopShowing(turn, summaryLine(turn));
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

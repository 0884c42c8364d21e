import { setTimeout as delay } from "node:timers/promises";
import type { Method, ParamsOf, ResultOf } from "../../daemon/protocol/method";
import type { Caller } from "../daemon/link";
import type { Answer } from "./form/facts";

const TYPING_PAUSE_MS = 250;

interface Slot {
  /** The latest question, as JSON. */
  wanted: string;
  /** The question that `answer` is to. */
  answered?: string;
  answer: Answer<unknown>;
  isOutdated: boolean;
  asking?: Promise<void>;
}

/** The daemon's latest answer for each method. A question is put once, and never two at a time. */
export class Answers {
  private readonly slots = new Map<Method, Slot>();

  constructor(
    private readonly daemon: Caller,
    private readonly onAnswer: () => void,
  ) {}

  ask<M extends Method>(method: M, params: ParamsOf<M>): Answer<ResultOf<M>> {
    const wanted = JSON.stringify(params);
    const slot = this.slots.get(method) ?? { wanted, answer: {}, isOutdated: false };
    this.slots.set(method, slot);
    slot.wanted = wanted;
    if (needsAsking(slot)) slot.asking ??= this.catchUp(method, slot);
    return { ...(slot.answer as Answer<ResultOf<M>>), isStale: slot.answered !== wanted };
  }

  /** Each is asked again when it is next wanted. */
  outdate(): void {
    for (const slot of this.slots.values()) slot.isOutdated = true;
  }

  async settled(): Promise<void> {
    await Promise.all([...this.slots.values()].flatMap(({ asking }) => asking ?? []));
  }

  private async catchUp(method: Method, slot: Slot): Promise<void> {
    do {
      if (slot.answered !== undefined) await delay(TYPING_PAUSE_MS);
      const { wanted } = slot;
      slot.isOutdated = false;
      slot.answer = await this.daemon.call(method, JSON.parse(wanted)).then(
        (result) => ({ result }),
        (error: unknown) => ({ error }),
      );
      slot.answered = wanted;
    } while (needsAsking(slot));
    slot.asking = undefined;
    this.onAnswer();
  }
}

function needsAsking({ wanted, answered, isOutdated }: Slot): boolean {
  return isOutdated || answered !== wanted;
}

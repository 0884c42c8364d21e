import { createInterface } from "node:readline/promises";
import { setTimeout as delay } from "node:timers/promises";
import type { DaemonClient } from "../../../client/client";
import { messageOf } from "../../../host/errors";
import { answerTo } from "../../../present/inquiries";
import type { Inquiry } from "../../../protocol/conversation";
import { conversationMethods } from "../../../protocol/conversation-api";
import type { Output } from "../output";
import { howToAnswer, inquiryLines } from "../render/thread";

/** Lines typed before a prompt was shown are read and dropped in this time. */
const TYPE_AHEAD_MS = 150;

/** Puts a turn's permission requests and questions to the user, one at a time. */
export class Prompter {
  private readonly known = new Map<string, AbortController>();
  private latest = Promise.resolve();
  private interactive = process.stdin.isTTY && process.stderr.isTTY;

  constructor(
    private readonly client: DaemonClient,
    private readonly output: Output,
  ) {}

  /** Shows those that are new, and takes back those that no longer wait. */
  update(waiting: Inquiry[]): void {
    for (const [id, prompt] of this.known) {
      if (!waiting.some((inquiry) => inquiry.id === id)) prompt.abort();
    }
    for (const inquiry of waiting.filter(({ id }) => !this.known.has(id))) {
      const prompt = new AbortController();
      this.known.set(inquiry.id, prompt);
      this.latest = this.latest
        .then(() => this.show(inquiry, prompt.signal))
        .catch((error: unknown) => {
          if (!prompt.signal.aborted) this.output.warn([messageOf(error)]);
        });
    }
  }

  private async show(inquiry: Inquiry, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (!this.interactive) {
      this.output.warn([...inquiryLines(inquiry), howToAnswer(inquiry)]);
      return;
    }
    const answer = await this.read(inquiry, signal);
    if (answer === undefined) this.output.warn([howToAnswer(inquiry)]);
    else await this.client.call(conversationMethods.answer, { inquiry: inquiry.id, answer });
  }

  /** Resolves to undefined at the end of input. */
  private async read(inquiry: Inquiry, signal: AbortSignal): Promise<string | undefined> {
    // The terminal keeps its own line editing, and Ctrl-C stays a signal.
    const reader = createInterface({ input: process.stdin, terminal: false });
    const endOfInput = new Promise<undefined>((resolve) => {
      reader.once("close", () => resolve(undefined));
    });
    try {
      await delay(TYPE_AHEAD_MS, undefined, { signal });
      this.output.warn(inquiryLines(inquiry));
      for (;;) {
        this.output.warn([promptFor(inquiry)]);
        const line = await Promise.race([endOfInput, reader.question("", { signal })]);
        if (line === undefined) {
          this.interactive = false;
          return undefined;
        }
        const answer = answerTo(inquiry, line.trim());
        if (answer) return answer;
      }
    } catch (error) {
      if (signal.aborted) this.output.warn(["That no longer waits for an answer."]);
      throw error;
    } finally {
      reader.close();
    }
  }
}

function promptFor({ request }: Inquiry): string {
  if (request.kind === "permission")
    return "Allow it? [o]nce, for this t[u]rn, for this [t]hread, or [n]o:";
  return request.options.length > 0 ? "Type a number, or your own answer:" : "Type your answer:";
}

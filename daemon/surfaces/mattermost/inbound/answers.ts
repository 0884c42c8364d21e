import { answerTo } from "../../../present/inquiries";
import type { Inquiry } from "../../../protocol/conversation";
import { BridgeError } from "../../../protocol/errors";
import { decisionIn } from "../../../present/yes-or-no";
import type { Context } from "../context";
import { WHICH_REQUEST } from "../outbound/turn-wording";
import type { OutboxItem } from "../outbox";
import { ignoreRefusal } from "../server/errors";
import type { Reaction } from "../server/wire";
import type { OpenItem } from "./inbox";
import type { OldPosts } from "./old-posts";
import type { People } from "./people";

/** Takes reactions and replies as answers to what the bot has asked. */
export class Answers {
  constructor(
    private readonly context: Context,
    private readonly people: People,
    private readonly oldPosts: OldPosts,
  ) {}

  async onReaction({ user_id, post_id, emoji_name }: Reaction): Promise<void> {
    const { store, outbox, conversations } = this.context;
    const decision = decisionIn(`:${emoji_name}:`);
    if (!decision || !this.people.allowed(user_id)) return;
    const prompt = outbox.openPrompts().find(({ postId }) => postId === post_id);
    if (!prompt) return;
    if (prompt.asks?.inquiry === null) {
      await store.write(() => this.oldPosts.release(prompt.lane, decision !== "no"));
      return;
    }
    const inquiry = this.inquiryOf(prompt);
    if (!inquiry || (inquiry.request.kind === "question" && decision !== "no")) return;
    try {
      await conversations.answer({
        inquiry: inquiry.id,
        answer: decision === "no" ? null : decision,
      });
    } catch (error) {
      // It came too late, and the prompt already says so.
      if (!(error instanceof BridgeError)) throw error;
    }
  }

  /** Finds the reactions whose events were lost. Of several, a no comes first. */
  async recover(): Promise<void> {
    const { outbox, client } = this.context;
    const isNo = (reaction: Reaction) => Number(decisionIn(reaction.emoji_name) === "no");
    for (const { postId } of outbox.openPrompts()) {
      const reactions = (await client.reactions(postId ?? "").catch(ignoreRefusal)) ?? [];
      for (const reaction of reactions.sort((a, b) => isNo(b) - isNo(a))) {
        await this.onReaction(reaction);
      }
    }
  }

  /** The answer that a reply gives, if any. It never answers a request that was posted after it. */
  answerIn({ rootId, createdAt, content }: OpenItem) {
    const prompts = this.context.outbox.openPromptsIn(rootId);
    const seen = prompts.filter(({ postedAt }) => createdAt >= (postedAt ?? Infinity));
    const answers = seen.flatMap((prompt) => {
      const inquiry = this.inquiryOf(prompt);
      const answer = inquiry && answerTo(inquiry, content.text);
      return inquiry && answer ? [{ inquiry: inquiry.id, answer, kind: inquiry.request.kind }] : [];
    });
    if (answers.length > 1 && answers.some(({ kind }) => kind === "permission")) {
      throw new BridgeError("conflict", WHICH_REQUEST);
    }
    return answers[0];
  }

  private inquiryOf({ lane, asks }: OutboxItem): Inquiry | undefined {
    const { conversations, threads } = this.context;
    if (!asks?.inquiry) return undefined;
    const { inquiries } = conversations.get({ thread: threads.conversationOf(lane), limit: 0 });
    return inquiries.find(({ id }) => id === asks.inquiry);
  }
}

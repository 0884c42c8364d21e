import { randomUUID } from "node:crypto";
import { within } from "../../../host/clock";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import { excerpt } from "../../../present/plain-text";
import type { ChatRequest } from "../commands/command";
import { errorReply } from "../commands/table";
import type { Context } from "../context";
import { routedAgent } from "../inbound/addressing";
import type { Parts } from "../inbound/dispatcher";
import type { Outcome } from "../outbox";
import { ignoreRefusal } from "../server/errors";
import { code } from "../text/format";
import type { Place } from "../threads";
import type { Invocation } from "./listener";

/** The server gives up on a slash command after 30 s. */
const REPLY_WITHIN_MS = 20_000;

/** Runs a slash command while its sender waits. Nothing is stored: a failure is shown to them. */
export class SlashRunner {
  private readonly awaitedRoots = new Map<string, (outcome: Outcome) => void>();

  constructor(
    private readonly context: Context,
    private readonly parts: Parts,
  ) {
    context.outbox.observe((key, outcome) => {
      context.store.afterCommit(() => this.awaitedRoots.get(key)?.(outcome));
    });
  }

  async run(invocation: Invocation): Promise<string> {
    const { store, outbox, clock, log, account } = this.context;
    if (!account.isKnown) return "The bridge is not connected. See `agent-bridge status`.";
    await this.parts.people.refresh();
    const username = this.parts.people.allowed(invocation.user_id)?.username;
    if (username === undefined) return "You are not among the people who may use this bridge.";

    const key = `slash:${randomUUID()}`;
    const reply = this.execute(invocation, key, username).then(
      (text) => text ?? "Done.",
      (error: unknown) => errorReply(log, error),
    );
    const inTime = await within(clock, REPLY_WITHIN_MS, reply);
    if (inTime !== undefined) return inTime;
    reply
      .then((text) => store.write(() => outbox.queue({ key, to: `@${username}`, text })))
      .catch((err: unknown) => log.error({ err }, "Cannot store a slash command's reply"));
    return "This takes a while. The outcome will come as a direct message.";
  }

  private async execute(invocation: Invocation, key: string, username: string) {
    const { client, store, threads } = this.context;
    const { trigger, channel_id: channelId, root_id: rootId } = invocation;
    const words = invocation.text.trim().replace(/^!/, "");
    const text = trigger === "bridge" ? `!${words || "help"}` : `!${trigger} ${words}`;
    const call = this.parts.commands.read(text);
    if (!call) throw invalidInput(this.parts.commands.adviceOn(text) ?? "Try `/bridge help`.");

    // A slash command also works where the bot is no member, and cannot see the channel.
    const unseen = { id: channelId, type: "", name: "", display_name: "" };
    const channel = (await client.channel(channelId).catch(ignoreRefusal)) ?? unseen;
    const heading = `**${username}** ran ${code(excerpt(`/${trigger} ${words}`, 1000))}`;
    const openRoot = () => this.postRoot(`${key}:root`, channelId, heading);
    const sentAt = client.serverNow();
    const isInMainBox = !rootId && channel.type === "D";
    // It leaves no post of its own, so one is made to hold its place in that box's conversation.
    const root = isInMainBox ? await openRoot() : undefined;
    if (root) await store.write(() => threads.joinMainBox(root, sentAt));
    const place = rootId ? { channelId, rootId } : root;
    const request: ChatRequest = {
      key,
      args: call.args,
      sentAt,
      channel,
      agent: routedAgent(this.context, channel),
      place,
      isReply: rootId !== "",
      isInMainBox,
      hasFiles: false,
      openThread: async () => place ?? openRoot(),
      withFiles: (use) => use([]),
      commit: () => Promise.resolve(),
    };
    return call.command.run(request);
  }

  private async postRoot(key: string, channelId: string, text: string): Promise<Place> {
    const { store, outbox } = this.context;
    const ended = new Promise<Outcome>((resolve) => this.awaitedRoots.set(key, resolve));
    await store.write(() => outbox.queue({ key, to: channelId, text }));
    const outcome = outbox.outcome(key) ?? (await ended);
    this.awaitedRoots.delete(key);
    if (outcome.state === "failed") throw new BridgeError("conflict", outcome.problem);
    return { channelId, rootId: outcome.postId };
  }
}

import * as vscode from "vscode";
import { errorCodeOf } from "../../daemon/host/errors";
import type { Thread } from "../../daemon/protocol/conversation";
import { conversationMethods, MAX_MESSAGE_CHARS } from "../../daemon/protocol/conversation-api";
import { invalidInput } from "../../daemon/protocol/errors";
import type { BridgeEvent } from "../../daemon/protocol/events";
import { holdsInBrief, isInTerminal } from "../../daemon/present/holds";
import { excerpt } from "../../daemon/present/plain-text";
import { sessionMethods } from "../../daemon/protocol/session-api";
import { withMessage } from "../composer/box/outgoing";
import type { Draft } from "../composer/drafts";
import type { DaemonLink } from "../daemon/link";
import { sourceUri } from "../runs/sources";
import { fileWithin } from "../ui/pages/file-references";
import type { Action, Badge, Composer, LiveText, PageView } from "../ui/pages/messages";
import type { Actions, Content } from "../ui/pages/page";
import { workspaceUri } from "../ui/workspace";
import { commandIn } from "./own-program";
import { cardsOf, type Links, SEND, STEER, waysOf } from "./view";

const PAGE_TURNS = 50;
const MAX_TURNS = 1000;
const TAB_CHARACTERS = 36;

const STATES: Record<Exclude<Thread["state"], "held">, Badge[]> = {
  idle: [],
  running: [{ text: "working" }],
  waiting: [{ text: "waiting for you", tone: "warning" }],
};

function badgesOf(thread: Thread): Badge[] {
  if (thread.state !== "held" && !isInTerminal(thread)) return STATES[thread.state];
  return [{ text: holdsInBrief(thread, "Start Daemon"), tone: "warning" }];
}

/** One thread as a page. The thread is created with its first request. */
export class Conversation implements Content {
  private shownTurns = PAGE_TURNS;

  constructor(
    private readonly link: DaemonLink,
    private readonly name: string,
    readonly draft: Draft,
  ) {}

  async read(actions: Actions): Promise<{ tab: string; view: PageView }> {
    const thread = await this.readThread();
    const agent = thread?.agent ?? "the agent";
    const cards = thread ? cardsOf(thread, this.links(actions)) : [];
    const showEarlier = () => (this.shownTurns += PAGE_TURNS);
    const hasEarlier = thread?.more && this.shownTurns < MAX_TURNS;
    const title = thread?.title;
    return {
      tab: title ? excerpt(`${agent}: ${title}`, TAB_CHARACTERS) : `Ask ${agent}`,
      view: {
        heading: {
          title: title ?? `Ask ${agent}`,
          badges: thread ? badgesOf(thread) : [],
          facts: thread
            ? [`${agent} works in ${thread.cwd}`, `thread ${thread.name}`]
            : ["A new thread"],
          actions: [
            ...(hasEarlier ? [actions.add("earlier", "Show Earlier Turns", showEarlier)] : []),
            ...(thread?.sessionId ? this.programActions(thread, actions) : []),
          ],
        },
        sections: [
          { key: "turns", title: "", rows: cards.map((wide) => ({ key: wide.key, wide })) },
        ],
        grows: true,
        composer: this.composer(agent, thread, actions),
      },
    };
  }

  async readLive(): Promise<LiveText> {
    return (await this.link.call(conversationMethods.live, { thread: this.name })).turns;
  }

  notice({ topic, subject, payload }: BridgeEvent) {
    if (topic !== "thread" || subject !== this.name) return undefined;
    return payload.type === "stream" ? "live" : "view";
  }

  async submit(typed: string, idempotencyKey: string, way: string): Promise<void> {
    const { link, name: thread, draft } = this;
    if (way !== SEND && way !== STEER) {
      await link.call(conversationMethods.answer, { inquiry: way, answer: typed });
      return;
    }
    await link.ensureRunning();
    const command = await commandIn(link, thread, typed);
    if (command) {
      await link.call(conversationMethods.send, { thread, ...command, idempotencyKey });
      return;
    }
    const { attachments } = draft.unsent;
    await withMessage(typed, attachments, ({ text, attachments: files }) => {
      const request = { thread, text, idempotencyKey };
      if (way === SEND)
        return link.call(conversationMethods.send, { ...request, attachments: files });
      if (files.length === 0) return link.call(conversationMethods.steer, request);
      throw invalidInput("A running turn takes no files. Choose Queue, or remove them.");
    });
    draft.detach(attachments);
  }

  async locate(path: string): Promise<vscode.Uri> {
    const thread = await this.readThread();
    const folders = thread ? [thread.cwd, ...thread.turns.map(({ cwd }) => cwd)] : [];
    try {
      return workspaceUri(await fileWithin([...new Set(folders)], path));
    } catch (error) {
      const attached = thread?.turns
        .flatMap(({ attachments }) => attachments)
        .findLast((file) => file.path === path || file.name === path);
      if (attached) return sourceUri(attached.path);
      throw error;
    }
  }

  private async readThread() {
    const { name: thread, shownTurns: limit } = this;
    try {
      return await this.link.call(conversationMethods.get, { thread, limit });
    } catch (error) {
      if (errorCodeOf(error) === "not_found") return undefined;
      throw error;
    }
  }

  private programActions(thread: Thread, actions: Actions): Action[] {
    const button = (name: string, label: string) =>
      actions.add(name, label, () =>
        vscode.commands.executeCommand(`agentBridge.${name}`, this.name),
      );
    const close = () => this.link.call(sessionMethods.closeTerminal, { thread: this.name });
    return isInTerminal(thread)
      ? [actions.add("closeTerminal", "End Its Terminal", close)]
      : [button("openInTerminal", "Open in Terminal"), button("runAgentCommand", "Commands…")];
  }

  private composer(agent: string, thread: Thread | undefined, actions: Actions): Composer {
    const isBusy = thread !== undefined && thread.state !== "idle";
    const stop = () => this.link.call(conversationMethods.stop, { thread: this.name });
    return {
      ways: waysOf(agent, thread),
      maxLength: MAX_MESSAGE_CHARS,
      takesFiles: true,
      actions: isBusy ? [actions.add("stop", "Stop", stop)] : [],
    };
  }

  private links(actions: Actions): Links {
    const { link, name: thread } = this;
    return {
      answer: ({ id }, label, answer, isPrimary) => {
        const send = () => link.call(conversationMethods.answer, { inquiry: id, answer });
        return actions.add(JSON.stringify([id, answer]), label, send, isPrimary);
      },
      retry: ({ id }) => {
        const request = { thread, turn: id, idempotencyKey: `retry/${id}` };
        return actions.add(`retry/${id}`, "Retry", () =>
          link.call(conversationMethods.retry, request),
        );
      },
      withdraw: ({ id }) =>
        actions.add(`withdraw/${id}`, "Withdraw", () =>
          link.call(conversationMethods.stop, { thread, turn: id }),
        ),
      file: ({ path, name }) =>
        actions.add(`file/${path}`, name, () =>
          vscode.commands.executeCommand("vscode.open", sourceUri(path)),
        ),
    };
  }
}

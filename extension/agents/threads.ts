import { basename } from "node:path";
import type * as vscode from "vscode";
import { holdsInBrief } from "../../daemon/present/holds";
import { capitalized, dateAndTime } from "../../daemon/present/wording";
import type { Thread } from "../../daemon/protocol/conversation";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import type { Caller } from "../daemon/link";
import { icon } from "../ui/rows";
import { joined, timeOf } from "../ui/text";
import { moreNode, type TreeNode } from "../ui/tree";

const PAGE_SIZE = 20;

const STATES: Record<Thread["state"], { icon: vscode.ThemeIcon; words?: string }> = {
  idle: { icon: icon("comment") },
  running: { icon: icon("loading~spin"), words: "working" },
  waiting: { icon: icon("question", "warning"), words: "waiting for you" },
  held: { icon: icon("debug-pause") },
};

/** Each agent's threads, the latest first, in as many pages as the user has asked for. */
export class ThreadRows {
  private readonly pages = new Map<string, number>();

  constructor(
    private readonly daemon: Caller,
    private readonly reload: () => void,
  ) {}

  async of(agent: string): Promise<TreeNode[]> {
    const pages = this.pages.get(agent) ?? 1;
    const byName = new Map<string, Thread>();
    let cursor: string | undefined;
    for (let read = 0; read < pages; read++) {
      const page = await this.daemon.call(conversationMethods.list, {
        agent,
        limit: PAGE_SIZE,
        cursor,
      });
      for (const thread of page.threads) byName.set(thread.name, thread);
      cursor = page.nextCursor ?? undefined;
      if (cursor === undefined) break;
    }
    const nodes = [...byName.values()].map(threadNode);
    const showMore = () => {
      this.pages.set(agent, pages + 1);
      this.reload();
    };
    return cursor === undefined ? nodes : [...nodes, moreNode(agent, "threads", showMore)];
  }
}

function threadNode(thread: Thread): TreeNode {
  const { name, agent, state, queuedTurns, updatedAt, cwd, model } = thread;
  const title = thread.title ?? name;
  const held = state === "held" ? holdsInBrief(thread, "Start Daemon") : undefined;
  const words = held ?? STATES[state].words;
  const queue = queuedTurns > 0 && `${queuedTurns} queued`;
  return {
    row: {
      id: `${agent}/thread/${name}`,
      lead: state === "idle" ? undefined : capitalized(state),
      label: title,
      description: joined(held, queue, timeOf(updatedAt, Date.now()), basename(cwd)),
      spoken: joined(words ?? dateAndTime(updatedAt), queue),
      tooltip: [title, words, `Thread ${name}`, model, cwd],
      icon: STATES[state].icon,
      onClick: { command: "agentBridge.openThread", argument: name },
    },
  };
}

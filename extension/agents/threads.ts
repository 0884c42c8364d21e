import type * as vscode from "vscode";
import { dateAndTime } from "../../daemon/present/wording";
import type { Thread } from "../../daemon/protocol/conversation";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import type { Caller } from "../daemon/link";
import { ThreadTitles } from "../threads/titles";
import { icon } from "../ui/rows";
import { moreNode } from "../ui/tree";
import type { TreeNode } from "../ui/tree-model";

const PAGE_SIZE = 20;

const STATES: Record<Thread["state"], { icon: vscode.ThemeIcon; words?: string }> = {
  idle: { icon: icon("comment") },
  running: { icon: icon("loading~spin"), words: "working" },
  waiting: { icon: icon("question", "warning"), words: "waiting for you" },
  held: { icon: icon("debug-pause"), words: "held until Start Daemon" },
};

/** Each agent's threads, the latest first, in as many pages as the user has asked for. */
export class ThreadRows {
  private readonly pages = new Map<string, number>();
  private readonly titles: ThreadTitles;

  constructor(
    private readonly daemon: Caller,
    private readonly reload: () => void,
  ) {
    this.titles = new ThreadTitles(daemon);
  }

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
    const nodes = await Promise.all(
      [...byName.values()].map(async (thread) => threadNode(thread, await this.titles.of(thread))),
    );
    const showMore = () => {
      this.pages.set(agent, pages + 1);
      this.reload();
    };
    return cursor === undefined ? nodes : [...nodes, moreNode(agent, "threads", showMore)];
  }
}

function threadNode(thread: Thread, title: string): TreeNode {
  const { name, agent, state, queuedTurns, updatedAt, cwd, model } = thread;
  const queue = queuedTurns > 0 ? ` · ${queuedTurns} queued` : "";
  return {
    row: {
      id: `${agent}/thread/${name}`,
      label: title,
      description: (STATES[state].words ?? dateAndTime(updatedAt)) + queue,
      tooltip: [title, `Thread ${name}`, model, cwd],
      icon: STATES[state].icon,
      onClick: { command: "agentBridge.openThread", argument: name },
    },
  };
}

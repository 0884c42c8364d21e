import * as vscode from "vscode";
import type { Thread, ThreadTurn } from "../../daemon/protocol/conversation";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { excerpt, plainText } from "../../daemon/protocol/plain-text";
import { dateAndTime } from "../../daemon/protocol/wording";
import type { Caller, DaemonLink } from "../daemon-link";
import { icon } from "../rows";
import { provideLiveText, uriOf } from "../text-documents";
import { moreNode, type TreeNode } from "../tree";

const SCHEME = "agent-bridge-transcript";
const PAGE_SIZE = 20;
const SHOWN_TURNS = 100;

const STATES: Record<Thread["state"], { icon: vscode.ThemeIcon; words?: string }> = {
  idle: { icon: icon("comment") },
  running: { icon: icon("loading~spin"), words: "working" },
  waiting: { icon: icon("question", "warning"), words: "waiting for you" },
  held: { icon: icon("debug-pause"), words: "held until Start Daemon" },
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

function threadNode(thread: Thread): TreeNode & { thread: string } {
  const { name, agent, state, queuedTurns, updatedAt, cwd, model } = thread;
  const queue = queuedTurns > 0 ? ` · ${queuedTurns} queued` : "";
  return {
    thread: name,
    row: {
      id: `${agent}/thread/${name}`,
      contextValue: "thread",
      label: name,
      description: (STATES[state].words ?? dateAndTime(updatedAt)) + queue,
      tooltip: [name, model, cwd],
      icon: STATES[state].icon,
      onClick: { command: "agentBridge.openTranscript", argument: name },
    },
  };
}

export async function openTranscript(thread: string): Promise<void> {
  const name = excerpt(thread, 60).replace(/[/\\]/g, "-");
  await vscode.window.showTextDocument(uriOf(SCHEME, `${name}.md`, { id: thread }));
}

export function provideTranscripts(link: DaemonLink): vscode.Disposable {
  const changed = new vscode.EventEmitter<string>();
  return vscode.Disposable.from(
    changed,
    link.onEvent(({ topic, subject, payload }) => {
      if (topic === "thread" && payload.type !== "stream") changed.fire(subject);
    }),
    provideLiveText(SCHEME, changed.event, async ({ id: thread = "" }) => {
      const { turns, more } = await link.call(conversationMethods.get, {
        thread,
        limit: SHOWN_TURNS,
      });
      const start = more ? [`Only the latest ${SHOWN_TURNS} turns are shown.`] : [];
      return plainText([...start, ...turns.flatMap(turnInWords)].join("\n\n") || "No turns yet.");
    }),
  );
}

function turnInWords({
  text,
  createdAt,
  agent,
  status,
  answer,
  failure,
  notices,
  artifacts,
}: ThreadTurn): string[] {
  return [
    `## You, ${dateAndTime(createdAt)}`,
    text,
    status === "completed" ? `## ${agent}` : `## ${agent} (${status.replace("_", " ")})`,
    ...[answer, failure?.message].flatMap((part) => part ?? []),
    ...notices,
    ...artifacts.map(({ path }) => `File: ${path}`),
  ];
}

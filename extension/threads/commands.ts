import * as vscode from "vscode";
import { serveBox } from "../composer/box/host";
import type { Drafts } from "../composer/drafts";
import type { DaemonLink } from "../daemon/link";
import { notifyOfThreads } from "../needs/notifications";
import type { NeedsWatcher } from "../needs/watcher";
import type { Commands } from "../ui/commands";
import { pagesOf } from "../ui/pages/page";
import { Conversation } from "./conversation";

export function askCommands(
  context: vscode.ExtensionContext,
  link: DaemonLink,
  needs: NeedsWatcher,
  drafts: Drafts,
): Commands {
  const pages = pagesOf(context, link, "agentBridge.thread", (name, panel) => {
    const draft = drafts.of(`thread/${name}`);
    serveBox(panel, draft);
    return new Conversation(link, name, draft);
  });
  const isInSight = (thread: string) => pages.bySubject.get(thread)?.panel.visible === true;
  context.subscriptions.push(notifyOfThreads(needs, isInSight));

  return { openThread: (thread: string) => pages.open(thread) };
}

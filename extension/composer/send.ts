import * as vscode from "vscode";
import { traitsOf } from "../../daemon/present/modes";
import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { routineMethods } from "../../daemon/protocol/routine-api";
import type { DaemonLink } from "../daemon/link";
import { workspaceFolders } from "../ui/workspace";
import { withFiles, withMessage } from "./box/outgoing";
import type { Draft } from "./drafts";
import type { Order } from "./form/plan";

export interface Outlets {
  link: DaemonLink;
  follow(run: Summary): Promise<void>;
}

/** Resolves, once the daemon has stored it, to a function that shows what was begun. */
export async function send(
  outlets: Outlets,
  order: Order,
  { text, attachments, key }: Draft["unsent"],
): Promise<() => Thenable<unknown>> {
  const { link: daemon } = outlets;
  switch (order.is) {
    case "run": {
      const request = {
        ...order.request,
        goal: text.trim() || undefined,
        workspace: workspaceFolders()[0],
        searchPath: process.env.PATH,
        // The daemon knows a repeated review by its content, and with a key would not join it.
        idempotencyKey: traitsOf(order.request).isReview ? undefined : key,
      };
      const run = await withFiles(attachments, (sources) =>
        daemon.call(collaborationMethods.start, { ...request, sources }),
      );
      return () => outlets.follow(run);
    }
    case "question": {
      const { thread = `editor-${key.slice(0, 8)}`, ...settings } = order.request;
      await withMessage(text, attachments, (message) =>
        daemon.call(conversationMethods.send, {
          thread,
          ...settings,
          ...message,
          idempotencyKey: key,
        }),
      );
      return () => vscode.commands.executeCommand("agentBridge.openThread", thread);
    }
    case "routine":
      await daemon.call(routineMethods.add, order.request);
      return () => vscode.commands.executeCommand("agentBridge.routines.focus");
    case "edit": {
      const { schedule, ...rest } = order.request;
      await daemon.call(routineMethods.edit, { ...rest, ...(schedule.when && { schedule }) });
      return () => vscode.commands.executeCommand("agentBridge.routines.focus");
    }
  }
}

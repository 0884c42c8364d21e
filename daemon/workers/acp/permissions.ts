import { resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { TurnRequest } from "../../protocol/turn";
import { diffOfTexts } from "../harness/edit-diff";
import type { Deed } from "../harness/gatekeeper";

const FILE_KINDS: Partial<Record<acp.ToolKind, "read" | "search" | "change">> = {
  read: "read",
  search: "search",
  edit: "change",
  delete: "change",
  move: "change",
};

const commandSchema = z.object({ command: z.string() });

export function deedOf(call: acp.ToolCallUpdate, { session, attachments = [] }: TurnRequest): Deed {
  const title = call.title ?? call.toolCallId;
  if (call.kind === "execute") {
    return { kind: "run", command: commandSchema.safeParse(call.rawInput).data?.command ?? title };
  }
  const diffs = (call.content ?? []).filter((part) => part.type === "diff");
  const named = [...(call.locations ?? []), ...diffs].map(({ path }) => resolve(session.cwd, path));
  // Gemini CLI asks before it opens a linked file, and names it only in the title.
  const attached = attachments.find(({ path }) => title.endsWith(` ${path}`));
  if (call.kind === "read" && attached) named.push(attached.path);
  const kind = call.kind && FILE_KINDS[call.kind];
  const diff = () =>
    diffs
      .map(({ path, oldText, newText }) =>
        diffOfTexts(session.cwd, resolve(session.cwd, path), oldText ?? null, newText),
      )
      .join("");
  if (kind && named.length > 0) return { kind, paths: [...new Set(named)], diff };

  const input = call.rawInput === undefined ? "" : ` ${JSON.stringify(call.rawInput)}`;
  const tool = call.name ?? "a tool";
  return { kind: call.kind === "fetch" ? "fetch" : "other", tool, detail: title + input };
}

/**
 * Options go by kind, since their ids are the agent's own. Never one for "always": the agent would
 * stop asking, even at a lower access level, and might write that into the user's settings.
 */
export function outcomeOf(
  allowed: boolean,
  options: acp.PermissionOption[],
): acp.RequestPermissionOutcome {
  const ofKind = (kind: acp.PermissionOptionKind) => options.find((one) => one.kind === kind);
  const chosen = (allowed ? ofKind("allow_once") : undefined) ?? ofKind("reject_once");
  return chosen ? { outcome: "selected", optionId: chosen.optionId } : { outcome: "cancelled" };
}

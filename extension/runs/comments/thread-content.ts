import * as vscode from "vscode";
import { plainText } from "../../../daemon/present/plain-text";
import { actorName } from "../../../daemon/present/wording";
import type { Actor, Detail, LedgerItem } from "../../../daemon/protocol/collaboration";
import { joined, label } from "../../ui/text";
import { type ItemRole, itemStanding, kindName, roleOf, shownId } from "./items";
import type { Page, PlacedItem } from "./places";

const ADVICE: Record<ItemRole, string> = {
  consent:
    "The run waits for you. Read what follows, then click Yes or No at the top right of this box.",
  question: "The run waits for your answer. Both agents will be given it.",
  comment: "A reply goes to the agents.",
  dispute: "Reply to the agents, or decide it yourself. They still have to approve the result.",
  settled: "Nothing here waits for you.",
};

/** All that a thread shows, as plain data, so that it is redrawn only when some of it changes. */
export function contentOf(run: Detail, page: Page, { item, outdated }: PlacedItem) {
  const role = roleOf(run, item);
  const raiser = actorName(run, item.raisedBy);
  const origin = item.raisedBy === "bridge" ? "" : `Raised by ${raiser}. `;
  // Where the document itself is the item's text, the thread need not repeat it.
  const opening =
    page.kind === "item"
      ? comment("Agent Bridge", origin + ADVICE[role])
      : comment(raiser, item.text);
  const name = `${shownId(run, item)} ${kindName(item)}`;
  const { Resolved, Unresolved } = vscode.CommentThreadState;
  const state = item.status === "open" ? Unresolved : Resolved;
  return {
    label: joined(name, itemStanding(run, item), outdated && "its line has changed"),
    comments: [opening, ...laterComments(run, item)],
    contextValue: role,
    canReply: role !== "settled" && role !== "consent",
    // The editor folds a thread as it is resolved, which would leave an item's own document bare.
    state: page.kind === "item" ? undefined : state,
  };
}

function laterComments(run: Detail, item: LedgerItem): vscode.Comment[] {
  const say = (by: Actor, text: string) => comment(actorName(run, by), text);
  const responses = item.responses.map(({ by, text }) => say(by, text));
  if (item.closedBy === null) return responses;
  const badge = item.status === "dissent" ? "dissent" : "closed it";
  return [...responses, { ...say(item.closedBy, item.resolution ?? ""), label: badge }];
}

/** The body is a string and never Markdown, so that it can hold no link or image. */
function comment(name: string, text: string): vscode.Comment {
  return { author: { name: label(name) }, body: plainText(text), mode: vscode.CommentMode.Preview };
}

// The approved description opens with the commit message. All of it goes into a pull request.
import wrapAnsi from "wrap-ansi";
import { excerpt, oneLine, plainText } from "../../../present/plain-text";
import type { State } from "../../engine/state/records";
import { bullets } from "../../engine/text";

const COLUMNS = 72;
const MAX_SUBJECT_CHARS = 200;
/** A heading, a rule, a table, a block of code or HTML, or an image. */
const MARKUP = /^ {0,3}(#{1,6}\s|[-=*_]{3,}\s*$|\||[-: ]+\|[-:| ]*$|```|~~~|<[a-z!/]|!\[)/im;
const LIST_ITEM = /^\s*([-*+]|\d+[.)])\s+/;
const TRAILER = /^([\w-]+|BREAKING CHANGE): \S|^(Fixes|Closes|Refs) #/;
/** Only the daemon says who approved a commit. */
const OUR_TRAILER = /^\s*Agent-Bridge\s*:.*\n?/gim;

function partsOf(description: string, goal: string) {
  const text = plainText(description).trim();
  const [heading = "", title] = /^#[ \t]+(.+)/.exec(text) ?? [];
  const rest = text.slice(heading.length).trim();
  const paragraphs = rest.split(/\n\s*\n/);
  const end = paragraphs.findIndex((paragraph) => MARKUP.test(paragraph));
  const opening = paragraphs
    .slice(0, end < 0 ? undefined : end)
    .map((paragraph) => paragraph.replace(OUR_TRAILER, "").trim())
    .filter(Boolean);
  return {
    subject: title === undefined ? excerpt(goal, COLUMNS) : excerpt(title, MAX_SUBJECT_CHARS),
    body: opening.map(reflow),
    rest,
  };
}

/** `warning` is what a reader of the history has to know, such as that it was not tested. */
export function commitMessage(state: State, warning?: string): string {
  const { subject, body } = partsOf(state.draft?.content ?? "", state.run.goal);
  const trailers = TRAILER.test(body.at(-1) ?? "") ? body.splice(-1) : [];
  trailers.push(`Agent-Bridge: ${state.run.id}, ${approvalOf(state)}`);
  return [subject, ...body, ...(warning ? [reflow(warning)] : []), trailers.join("\n")].join(
    "\n\n",
  );
}

export function pullRequestText(state: State, results: string[]) {
  const { subject, rest } = partsOf(state.draft?.content ?? "", state.run.goal);
  const lines = [`Run ${state.run.id}, ${approvalOf(state)}.`, ...results].map(oneLine);
  // First, so that nothing in the description can fold or hide them.
  const body = `**Agent Bridge**\n\n${bullets(lines)}\n\n---\n\n${rest}\n`;
  return { title: subject, body: withoutMentions(body) };
}

function approvalOf({ run, seats }: State): string {
  const pair = `${seats.initiator.agent} and ${seats.peer.agent}`;
  return run.status === "completed" ? `approved by ${pair}` : `NOT approved by both ${pair}`;
}

/** A word joiner keeps a name from notifying anyone. Code notifies nobody, and may be copied. */
function withoutMentions(text: string): string {
  return text.replace(/^```[^]*?^```|`[^`\n]*`|(?<!\w)@(?=\w)/gm, (found) =>
    found === "@" ? "@\u2060" : found,
  );
}

function reflow(paragraph: string): string {
  const items: string[] = [];
  for (const line of plainText(paragraph).split("\n")) {
    const isOwnLine = LIST_ITEM.test(line) || TRAILER.test(line);
    items.push(isOwnLine ? line : `${items.pop() ?? ""} ${line}`);
  }
  return items
    .map((item) => {
      const indent = LIST_ITEM.test(item) ? "  " : "";
      return wrapAnsi(oneLine(item), COLUMNS - indent.length).replaceAll("\n", `\n${indent}`);
    })
    .join("\n");
}

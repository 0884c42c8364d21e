// A diff that is too long for a prompt is read in parts, and the gate waits until both seats have.
import * as z from "zod";
import { unreadInWords } from "../../../present/review-wording";
import type { GateCheck, Seat } from "../../../protocol/collaboration";
import { check } from "../../engine/gate/check";
import { Refusal } from "../../engine/refusal";
import { SEATS, type State } from "../../engine/state/records";
import { fenced, quoted } from "../../engine/text";
import { defineTool, PAGE_CHARS } from "../../engine/tools/tool";
import type { AnyTool } from "../../engine/tools/toolbox";

const PROMPT_CHARS = 200_000;
const NAMED_AS_READ = 50;

/** The first is in the prompt. A run of release 0.1.0 has it all there. */
function partsOf({ snapshot }: State): string[] {
  const diff = snapshot?.diff ?? "";
  if (!snapshot?.reading) return [diff];
  const parts: string[] = [];
  let start = 0;
  do {
    const end = endOfPart(diff, start, start === 0 ? PROMPT_CHARS : PAGE_CHARS);
    parts.push(diff.slice(start, end));
    start = end;
  } while (start < diff.length);
  return parts;
}

function endOfPart(diff: string, start: number, size: number): number {
  const end = start + size;
  if (end >= diff.length) return diff.length;
  const lineEnd = diff.lastIndexOf("\n", end - 1) + 1;
  if (lineEnd > start + size / 2) return lineEnd;
  const splitsPair = (diff.codePointAt(end - 1) ?? 0) > 0xffff;
  return splitsPair ? end - 1 : end;
}

function unreadParts(state: State, seat: Seat): number[] {
  const read = [1, ...(state.snapshot?.partsRead?.[seat] ?? [])];
  return partsOf(state)
    .map((_, index) => index + 1)
    .filter((part) => !read.includes(part));
}

const changeRead = defineTool({
  name: "change_read",
  effect: "reads",
  description: "Read one part of the diff under review.",
  input: z.strictObject({ part: z.int().min(2) }),
  run({ part }, stored, { seat }) {
    const parts = partsOf(stored.state);
    const text = parts[part - 1];
    if (text === undefined) throw new Refusal(`The diff has ${parts.length} parts.`);
    const before = stored.state.snapshot?.partsRead;
    const partsRead = { ...before, [seat]: [...new Set([...(before?.[seat] ?? []), part])] };
    stored.change("snapshots", {}, { partsRead });
    return `Part ${part} of ${parts.length}, which goes on where the one before ends:\n${text}`;
  },
});

export function partTools(state: State): AnyTool[] {
  return partsOf(state).length > 1 ? [changeRead] : [];
}

export function partsOwed(state: State, seat: Seat): string[] {
  const parts = unreadParts(state, seat);
  if (parts.length === 0) return [];
  return [
    `Read the rest of the diff with change_read, and list what you find as you go. You lack the parts ${parts.join(", ")}.`,
  ];
}

export function readingChecks(state: State): GateCheck[] {
  if (partsOf(state).length === 1) return [];
  const todos = SEATS.flatMap((seat) => partsOwed(state, seat).map((text) => ({ seat, text })));
  return [check("read", "Both seats were given every part of the diff", todos)];
}

/** What a seat is told once about the change. */
export function changeNews(state: State): string[] {
  const { snapshot } = state;
  const [first = "", ...rest] = partsOf(state);
  const heading = `The change under review, which the snapshot includes${rest.length > 0 ? `; part 1 of ${rest.length + 1}` : ""}:`;
  const known = snapshot?.coverage?.readEarlier.files ?? [];
  const more = known.length > NAMED_AS_READ ? " and more" : "";
  return [
    first && `${heading}\n${fenced(first)}`,
    known.length > 0 &&
      `Earlier reviews have read the change to ${known.slice(0, NAMED_AS_READ).map(quoted).join(", ")}${more}. Of these files you are shown only what is new since, if anything. Look at that, and at how it fits the rest.`,
    ...(snapshot ? unreadInWords(snapshot, quoted) : []).map(
      (sentence) => `${sentence} Open one with file_read if it matters.`,
    ),
  ].filter((text): text is string => Boolean(text));
}

import * as z from "zod";
import type { Phase, Seat } from "../../../protocol/collaboration";
import type { Files } from "../../../repository/files/files";
import type { ActiveRun } from "../active-run";
import { Refusal } from "../refusal";
import { DRAFTING, type SealedReview } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import type { TurnJobs, Work } from "./turn-jobs";

/** Short enough that no runtime cuts a result, or moves it to a file that the agent cannot open. */
export const PAGE_CHARS = 20_000;

export const DISCUSSING: Phase[] = ["exchange", ...DRAFTING];

/** Who is calling. It comes from the turn that the call arrived on, never from its arguments. */
export interface Caller {
  readonly seat: Seat;
  readonly turnId: string;
  readonly step: number;
  /** The candidate that this turn was given in full, if it is a review. */
  readonly candidateId: string | null;
  /** The collaboration's export folder. */
  readonly dir: string;
  /** The repository of a report or a review. */
  readonly snapshotFiles: Files | null;
  /** The keys of the news that this turn has been shown. */
  readonly shown: Set<string>;
  /** Counts only if the turn completes. */
  review: SealedReview | null;
  sentMessage: boolean;
  savedVersions: number;
}

export interface ToolHead<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** Where it may be used; absent for every phase. */
  phases?: Phase[];
  /** Absent if it only adds to the record, where every earlier version is kept. */
  effect?: "reads" | "overwrites";
}

export interface Tool<
  Input extends z.ZodType = z.ZodType,
  Found = unknown,
> extends ToolHead<Input> {
  /** It adds something, so the same call in the same step (a turn run again) must not add it twice. */
  oncePerStep?: boolean;
  /** With oncePerStep: when this has changed, the same call is no repeat. */
  occasion?(input: z.output<Input>, stored: StoredRun): number;
  /** What has to be found out on the disk before this call is recorded, if anything. */
  lookFirst?(input: z.output<Input>, turn: TurnInHand): Work<Found> | undefined;
  /** Runs in a transaction, and returns the text that the model sees. Throws a Refusal. */
  run(input: z.output<Input>, stored: StoredRun, caller: Caller, found?: Found): string;
}

/** One for each turn, given to the tools that work on the disk. */
export interface TurnInHand {
  active: ActiveRun;
  seat: Seat;
  jobs: TurnJobs;
}

/** Unlike a `Tool`, it works on the disk and not in a transaction. */
export interface DiskTool<Input extends z.ZodType = z.ZodType> extends ToolHead<Input> {
  act(input: z.output<Input>, turn: TurnInHand): Promise<string>;
}

export function defineTool<Input extends z.ZodType, Found>(tool: Tool<Input, Found>) {
  return tool;
}

/** Text that survives the database and a file byte for byte, with its spacing kept. */
export function exactText(maxChars: number) {
  return z
    .string()
    .max(maxChars)
    .overwrite((value) =>
      Buffer.from(value).toString().replace(/\r\n?/g, "\n").replaceAll("\0", ""),
    );
}

export function text(maxChars: number) {
  return exactText(maxChars).trim().min(1);
}

export const offset = z.int().min(0).default(0).describe("Where to go on, from the last page.");

export function page(content: string, start: number, toolName: string): string {
  if (start > content.length) {
    throw new Refusal(`There are only ${content.length} characters. Use a smaller offset.`);
  }
  let end = start + PAGE_CHARS;
  if (end >= content.length) return content.slice(start);

  const splitsPair = (content.codePointAt(end - 1) ?? 0) > 0xffff;
  if (splitsPair) end -= 1;
  const more = `[${content.length - end} more characters: call ${toolName} with offset ${end}]`;
  return `${content.slice(start, end)}\n${more}`;
}

/** Reads back the last line of a result that has a further page. */
export function nextOffsetOf(result: string): number | undefined {
  const next = /\n\[[\w ]+: call \w+ with offset (\d+)\]$/.exec(result)?.[1];
  return next === undefined ? undefined : Number(next);
}

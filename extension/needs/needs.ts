// What needs the user, as it follows from the daemon's state.
import { basename } from "node:path";
import { outcomeInWords } from "../../daemon/present/routine-wording";
import { capitalized, counted } from "../../daemon/present/wording";
import type { Detail, Summary } from "../../daemon/protocol/collaboration";
import type { Inquiry, Thread } from "../../daemon/protocol/conversation";
import type { Outcome, Receipt, Routine } from "../../daemon/protocol/routine";
import { firstLineOf, kindName, waitsForUser } from "../runs/comments/items";
import { answerButton, runButton } from "../runs/next-steps";
import { runTitle } from "../runs/title";
import type { Button } from "../ui/prompts";
import { joined } from "../ui/text";

export interface Need {
  /** The same for as long as it is the same need, in every window. */
  key: string;
  /** What has to be done: answer an agent, start the daemon, or look at a failure. */
  kind: "answer" | "start" | "look";
  /** One word, such as "Permission". */
  word: string;
  text: string;
  /** The run, thread or routine that it comes from. */
  origin: string;
  button: Button;
  /** Set if a thread asks. */
  thread?: Pick<Thread, "name" | "cwd">;
}

export interface Work {
  /** Those that wait are given in full. */
  runs: (Summary | Detail)[];
  threads: Thread[];
  routines: Routine[];
}

const FAILURES: Outcome[] = ["failed", "timed_out", "interrupted"];

/** The most pressing first: silence refuses a thread's request, while a run only waits. */
export function needsOf(work: Work): Need[] {
  const { runs, threads, routines } = work;
  return [
    ...threads.flatMap((thread) => thread.inquiries.map((inquiry) => inquiryNeed(thread, inquiry))),
    ...runs.flatMap((run) => ("ledger" in run ? questionNeeds(run) : [])),
    ...heldNeeds(work),
    ...runs.filter(({ status }) => status === "degraded").map(degradedNeed),
    ...routines.flatMap(routineNeeds),
  ];
}

export function needInWords({ word, text }: Need): string {
  return `${word}: ${text}`;
}

/** Such as "2 need you". */
export function needCount({ length }: Need[]): string {
  return `${length} ${length === 1 ? "needs" : "need"} you`;
}

function inquiryNeed(thread: Thread, { id, request }: Inquiry): Need {
  return {
    key: `inquiry/${id}`,
    kind: "answer",
    word: capitalized(request.kind),
    text: request.kind === "question" ? request.text : request.title,
    origin: `${thread.agent} · ${thread.title ?? thread.name}`,
    button: { ...threadButton(thread.name), title: "Answer…" },
    thread: { name: thread.name, cwd: thread.cwd },
  };
}

function questionNeeds(run: Detail): Need[] {
  return run.ledger
    .filter((item) => waitsForUser(run, item))
    .map((item) => ({
      key: `run/${run.id}/${item.id}`,
      kind: "answer",
      word: capitalized(kindName(item)),
      text: firstLineOf(item),
      origin: withRepository(run, runTitle(run)),
      button: answerButton(run.id, item.id),
    }));
}

function degradedNeed(run: Summary): Need {
  return {
    // A run that is continued can degrade again.
    key: `run/${run.id}/degraded/${run.spent.turns}/${run.cause?.code ?? ""}`,
    kind: "look",
    word: "Degraded",
    text: runTitle(run),
    origin: withRepository(run, run.cause?.message ?? ""),
    button: runButton({ id: run.id }, "openTimeline"),
  };
}

function withRepository({ repository }: Summary, text: string): string {
  return joined(repository && basename(repository), text);
}

/** One for all that a stop has left waiting, since one command lets it all go on. */
function heldNeeds({ runs, threads, routines }: Work): Need[] {
  const held = Object.entries({
    run: runs.filter(({ cause }) => cause?.code === "stopped"),
    thread: threads.filter(
      ({ state, holds }) => state === "held" && holds.some(({ reason }) => reason === "stopped"),
    ),
    routine: routines.filter(({ status }) => status === "held"),
  }).flatMap(([noun, { length }]) => (length > 0 ? counted(length, noun) : []));
  if (held.length === 0) return [];
  return [
    {
      key: "held",
      kind: "start",
      word: "Held",
      text: held.join(", "),
      origin: "The daemon was stopped. Choose this to let the work go on.",
      button: { title: "Start Daemon", command: "agentBridge.startDaemon" },
    },
  ];
}

function routineNeeds(routine: Routine): Need[] {
  const { name, lastRun } = routine;
  const trouble = troubleOf(routine);
  if (!trouble) return [];
  return [
    {
      key: `routine/${name}/${lastRun?.id ?? ""}/${trouble.word}`,
      kind: "look",
      word: trouble.word,
      text: name,
      origin: joined("routine", trouble.reason),
      button: (lastRun && receiptButton(lastRun)) ?? SHOW_ROUTINES,
    },
  ];
}

/** What is wrong with a routine or its latest run. A collaboration that halts speaks for itself. */
export function troubleOf({ pausedBecause, lastRun }: Routine) {
  if (pausedBecause !== null) return { word: "Paused", reason: pausedBecause };
  if (lastRun && FAILURES.includes(lastRun.outcome)) {
    return { word: capitalized(outcomeInWords(lastRun.outcome)), reason: lastRun.summary };
  }
  if (lastRun?.delivery.state !== "failed") return undefined;
  return { word: "Not delivered", reason: lastRun.delivery.problem };
}

export const SHOW_ROUTINES: Button = {
  title: "Show Routines",
  command: "agentBridge.routines.focus",
};

/** Nothing for a run that never began. */
export function receiptButton({ thread, collaboration }: Receipt): Button | undefined {
  if (collaboration !== null) return runButton({ id: collaboration }, "openTimeline");
  return thread === null ? undefined : threadButton(thread);
}

function threadButton(thread: string): Button {
  return { title: "Open Thread", command: "agentBridge.openThread", argument: thread };
}

import { shellWord } from "../../../host/shell-word";
import { readableDiff } from "../../../present/coding-wording";
import { termsOf } from "../../../present/inquiries";
import { withUnseenSpelledOut } from "../../../present/plain-text";
import type { Inquiry, LimitHold, Thread, ThreadTurn } from "../../../protocol/conversation";
import { holdsInBrief, isInTerminal, limitInWords, SAID_ELSEWHERE } from "../../../present/holds";
import { counted, dateAndTime } from "../../../present/wording";
import type { Line } from "../output";
import { table } from "./table";

const STATES: Record<Exclude<Thread["state"], "held">, string> = {
  idle: "idle",
  running: "running",
  waiting: "waiting for you",
};

function stateOf({ state, holds, queuedTurns }: Thread): string {
  const isHeld = state === "held" || (state === "idle" && isInTerminal({ holds }));
  const words = isHeld ? holdsInBrief({ holds }, "`agent-bridge start`") : STATES[state];
  return queuedTurns > 0 ? `${words}, ${queuedTurns} queued` : words;
}

export function threadListLines(threads: Thread[]): Line[] {
  if (threads.length === 0) return ['No threads yet. Start one: agent-bridge ask "..."'];
  const rows = threads.map((thread) => [
    dateAndTime(thread.updatedAt),
    thread.agent,
    stateOf(thread),
    thread.name,
    thread.title ?? "",
  ]);
  return table([["LAST USED", "AGENT", "STATE", "NAME", "TITLE"], ...rows]);
}

export function threadLines(thread: Thread): Line[] {
  const agent = thread.model === null ? thread.agent : `${thread.agent} (${thread.model})`;
  return [`Thread ${thread.name}: ${stateOf(thread)}`, `${agent} in ${thread.cwd}`];
}

export function limitLines(thread: string, limit: LimitHold): Line[] {
  return [
    limitInWords(limit, dateAndTime(limit.until)),
    ...(limit.otherAgent === null ? [] : [howToPassOn(thread, limit.otherAgent)]),
  ];
}

export function howToPassOn(thread: string, agent: string): string {
  return `To have another agent take over: agent-bridge thread set ${shellWord(thread)} --agent ${agent}`;
}

export function turnLines(turn: ThreadTurn): Line[] {
  const facts = [turn.status.replace("_", " "), dateAndTime(turn.createdAt)];
  if (turn.elsewhere) facts.push(SAID_ELSEWHERE[turn.elsewhere]);
  if (turn.generation !== null) facts.push(`generation ${turn.generation}`);
  if (turn.usage) facts.push(counted(turn.usage.inputTokens + turn.usage.outputTokens, "token"));
  return [
    `Turn ${turn.id}: ${facts.join(" · ")}`,
    "You:",
    { quote: turn.text },
    ...turn.attachments.map((file) => `Attached: ${file.name}`),
    ...(turn.answer === null ? [] : [`${turn.agent}:`, { quote: turn.answer }]),
    ...(turn.failure ? ["Failure:", { quote: turn.failure.message }] : []),
    ...turn.notices.map((notice) => `Note: ${notice}`),
    ...turn.artifacts.map((file) => `File: ${file.path}`),
  ];
}

/** Removing an escape sequence would hide the part of a command that was written inside it. */
export function inquiryLines(inquiry: Inquiry): Line[] {
  const { request } = inquiry;
  const terms = termsOf(inquiry).map(withUnseenSpelledOut);
  if (request.kind === "question") {
    const options = request.options.map((option, index) => `  ${index + 1}. ${option}`);
    return ["The agent asks:", { quote: request.text }, ...options, ...terms];
  }
  return [
    `The agent asks for permission: ${withUnseenSpelledOut(request.title)}`,
    { quote: withUnseenSpelledOut(request.detail) },
    ...(request.diff ? [{ quote: readableDiff(request.diff).trimEnd() }] : []),
    ...terms,
  ];
}

export function howToAnswer({ id, request }: Inquiry): string {
  const command = `agent-bridge thread answer ${id}`;
  return request.kind === "question"
    ? `Answer from another shell: ${command} "TEXT"`
    : `Answer from another shell: ${command} once (or: turn, thread, no)`;
}

import { relative } from "node:path";
import { readableDiff } from "../../../present/coding-wording";
import { INQUIRY_OUTCOMES, lastingYesInWords } from "../../../present/inquiries";
import type { Decision } from "../../../present/yes-or-no";
import type { Inquiry, LimitHold, ThreadTurn } from "../../../protocol/conversation";
import { limitInWords } from "../../../present/holds";
import { excerpt } from "../../../present/plain-text";
import type { Failure } from "../../../protocol/turn";
import { looksSecret } from "../../../repository/snapshots/secrets";
import { capitalized, dateAndTime, duration } from "../../../present/wording";
import type { OutgoingFile } from "../outbox";
import { code, codeBlock, paragraphs, quoted, timeOfDay } from "../text/format";

export const EMOJI: Record<Decision, string> = {
  once: "white_check_mark",
  turn: "fast_forward",
  thread: "repeat",
  no: "x",
};

export const WHICH_REQUEST = "Several requests wait here. React to the one that you mean.";

const SHOWN_DETAIL_CHARS = 2500;
const RETRY = "Reply `!retry` to run it again.";

const NEXT_STEP: Partial<Record<Failure["code"], string>> = {
  context_full: "Reply `!new` to start a fresh session.",
  logged_out: "Once that is fixed on the daemon's machine, reply `!retry`.",
  not_installed: "Once that is fixed on the daemon's machine, reply `!retry`.",
};

/** The bridge's own words come first, where an unclosed code block cannot swallow them. */
export function endingText(turn: ThreadTurn): string {
  const notices = turn.notices.map((notice) => `:information_source: ${notice}`);
  if (turn.status === "completed") {
    const silence = turn.artifacts.length === 0 && `_${turn.agent} finished without a word._`;
    return paragraphs(...notices, turn.answer?.trim() ? turn.answer : silence);
  }
  if (!turn.failure) {
    const what = turn.status === "stopped" ? "was stopped" : "was cut off";
    return paragraphs(`:octagonal_sign: **${turn.agent}** ${what}.`, ...notices, RETRY);
  }
  const { code: cause, message } = turn.failure;
  return paragraphs(
    `:warning: **${turn.agent}** could not finish.`,
    quoted(message),
    ...notices,
    NEXT_STEP[cause] ?? RETRY,
  );
}

export function heldText({ failure }: ThreadTurn, hold: LimitHold, now: number): string {
  const wait = duration(Math.ceil((hold.until - now) / 60_000) * 60_000);
  const until = `${dateAndTime(hold.until)}, the daemon's time (in ${wait})`;
  return paragraphs(
    `:hourglass: ${limitInWords(hold, until)} Later posts wait their turn.`,
    limitChoices(hold.otherAgent),
    failure !== null && quoted(failure.message),
  );
}

export function limitChoices(otherAgent: string | null): string {
  const other = otherAgent === null ? "" : `${code(`!agent ${otherAgent}`)} to have it take over, `;
  return `Reply ${other}\`!retry\` to try now, or \`!stop\` to drop it.`;
}

/** What remains of the working post. */
export function summaryLine({ agent, startedAt, endedAt }: ThreadTurn): string {
  return `_${agent} worked for ${duration((endedAt ?? 0) - (startedAt ?? 0))}._`;
}

export function inquiryText(turn: ThreadTurn, inquiry: Inquiry, now: number): string {
  const { request, deadline, outcome } = inquiry;
  const limit = `No answer by ${timeOfDay(deadline)} (in ${duration(deadline - now)}) means no.`;
  const closing = outcome && `**${capitalized(INQUIRY_OUTCOMES[outcome])}.**`;
  if (request.kind === "question") {
    const options = request.options.map((option, index) => `${index + 1}. ${excerpt(option, 200)}`);
    const how = `Reply with your answer${options.length > 0 ? " or its number" : ""}, or react :x: to decline.`;
    const heading = `:question: **${turn.agent} asks:**`;
    return paragraphs(
      heading,
      quoted(request.text),
      options.join("\n"),
      closing ?? `${how} ${limit}`,
    );
  }
  const how =
    "React or reply: :white_check_mark: `yes` once, :fast_forward: `turn` for this turn, :repeat: `always` in this thread, :x: `no`.";
  const diff = postableDiff(request);
  return paragraphs(
    `:lock: **${turn.agent} asks for permission:** ${code(excerpt(request.title, 200))}`,
    codeBlock(request.detail.slice(0, SHOWN_DETAIL_CHARS)),
    request.detail.length > SHOWN_DETAIL_CHARS &&
      "**That is only its start. Read all of it in request.txt.**",
    diff && codeBlock(diff.slice(0, SHOWN_DETAIL_CHARS).trimEnd(), "diff"),
    diff.length > SHOWN_DETAIL_CHARS &&
      "**That is only its start. Read all of it in request.diff.**",
    request.diff !== undefined &&
      !diff &&
      `The diff may hold a secret, so it is not posted. ${code(`agent-bridge thread show ${inquiry.thread}`)} has it.`,
    `Folder: ${code(request.cwd ?? turn.cwd)}`,
    request.covers && lastingYesInWords(excerpt(request.covers, 200)),
    closing ?? `${how} ${limit}`,
  );
}

export function inquiryFiles({ request }: Inquiry): OutgoingFile[] {
  if (request.kind === "question") return [];
  return [
    { name: "request.txt", content: request.detail },
    { name: "request.diff", content: postableDiff(request) },
  ].filter(({ content }) => content.length > SHOWN_DETAIL_CHARS);
}

/** A diff quotes the file, and others read the channel. Empty if there is none, or it must stay here. */
function postableDiff(request: Extract<Inquiry["request"], { kind: "permission" }>): string {
  const { diff = "", detail, cwd = "", isDiffSecret } = request;
  if (isDiffSecret) return "";
  const content = Buffer.from(diff);
  const isSecret = detail.split("\n").some((path) => looksSecret(relative(cwd, path), content));
  return isSecret ? "" : readableDiff(diff);
}

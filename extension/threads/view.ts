import { limitOf, SAID_ELSEWHERE } from "../../daemon/present/holds";
import { INQUIRY_OUTCOMES, termsOf } from "../../daemon/present/inquiries";
import { hasEnded } from "../../daemon/present/states";
import { dateAndTime } from "../../daemon/present/wording";
import type {
  Inquiry,
  InquiryOutcome,
  Thread,
  ThreadFile,
  ThreadTurn,
} from "../../daemon/protocol/conversation";
import type { Action, Card, Tone, Way } from "../ui/pages/messages";
import { timeOf } from "../ui/text";

export interface ThreadRecord extends Thread {
  turns: ThreadTurn[];
  closedInquiries: Inquiry[];
}

/** The buttons that a thread's cards can have. */
export interface Links {
  answer(inquiry: Inquiry, label: string, answer: string | null, isPrimary?: boolean): Action;
  retry(turn: ThreadTurn): Action;
  withdraw(turn: ThreadTurn): Action;
  file(file: ThreadFile): Action;
}

/** The ids of the ways. Any other is that of a question. */
export const SEND = "send";
export const STEER = "steer";

const ENDINGS: Partial<Record<ThreadTurn["status"], Pick<Card, "title" | "tone">>> = {
  completed: { title: "" },
  running: { title: "Working" },
  queued: { title: "Queued", tone: "muted" },
  stopped: { title: "Stopped", tone: "muted" },
  failed: { title: "Failed", tone: "bad" },
  cut_off: { title: "Cut off", tone: "warning" },
};

/** Every other outcome is a yes. */
const REFUSAL_TONES: Partial<Record<InquiryOutcome, Tone>> = {
  no: "bad",
  expired: "muted",
  withdrawn: "muted",
};

/** Each request with its steering, what its turn asked, and its answer. What waits comes last. */
export function cardsOf(thread: ThreadRecord, links: Links): Card[] {
  const { turns, closedInquiries, inquiries } = thread;
  const isTakenIn = ({ status, steers }: ThreadTurn) =>
    status === "merged" && turns.some(({ id }) => id === steers);
  const requests = turns.filter((turn) => !isTakenIn(turn));
  const told = requests.flatMap((turn) => [
    requestCard(turn, links),
    ...turns
      .filter((each) => isTakenIn(each) && each.steers === turn.id)
      .map((each) => requestCard(each, links)),
    ...closedInquiries
      .filter(({ turnId }) => turnId === turn.id)
      .map((inquiry) => closedCard(turn.agent, inquiry)),
    ...answerCards(turn, turn === requests.at(-1), links),
  ]);
  const agentOf = ({ turnId }: Inquiry) => turns.find(({ id }) => id === turnId)?.agent;
  return [
    ...told,
    ...inquiries.map((each) => openCard(agentOf(each) ?? thread.agent, each, links)),
  ];
}

/** What the box can do, the likeliest first. */
export function waysOf(agent: string, thread: Thread | undefined): Way[] {
  if (!thread) return [{ id: SEND, name: "Send", label: `Ask ${agent}`, hint: "" }];
  const questions = thread.inquiries.filter(({ request }) => request.kind === "question");
  const answers = questions.map(({ id }, index) => ({
    id,
    name: questions.length > 1 ? `Answer Question ${index + 1}` : "Answer",
    label: `Answer ${agent}`,
    hint: `This answers the question of ${agent}.`,
  }));
  const followUp = { id: SEND, name: "Send", label: "Ask a follow-up", hint: "" };
  if (limitOf(thread))
    return [{ ...followUp, name: "Queue", hint: "It runs after what waits for the usage limit." }];
  if (thread.runningTurn === null) return [followUp];
  return [
    ...answers,
    { ...followUp, name: "Queue", hint: "It runs after the current turn." },
    {
      id: STEER,
      name: "Steer",
      label: "Steer the running turn",
      hint: "The running turn takes it in. If it cannot, this runs next.",
    },
  ];
}

function requestCard(turn: ThreadTurn, links: Links): Card {
  const { id, text, status, attachments, createdAt } = turn;
  return {
    key: `${id}/request`,
    author: "you",
    title: status === "merged" ? "Steering" : "",
    text,
    folds: true,
    badge: turn.elsewhere && { text: SAID_ELSEWHERE[turn.elsewhere], tone: "muted" },
    list: attachments.map((file) => ({ action: links.file(file), detail: "attached" })),
    time: timeOf(createdAt, Date.now()),
  };
}

function answerCards(turn: ThreadTurn, isLatest: boolean, links: Links): Card[] {
  const { id, agent, status, answer, unfinished, failure, notices, artifacts, endedAt } = turn;
  const ending = ENDINGS[status];
  if (!ending) return [];
  const canRetry = isLatest && hasEnded(status) && status !== "completed";
  return [
    {
      key: id,
      author: agent,
      ...ending,
      time: endedAt === null ? undefined : timeOf(endedAt, Date.now()),
      text: answer ?? unfinished,
      isMarkdown: true,
      facts: failure ? [{ name: "Why", lines: [failure.message] }] : undefined,
      notes: notices,
      isLive: status === "running",
      actions: [
        ...artifacts.map((file) => ({ ...links.file(file), label: `Open ${file.name}` })),
        ...(canRetry ? [links.retry(turn)] : []),
        ...(status === "queued" ? [links.withdraw(turn)] : []),
      ],
    },
  ];
}

function askedIn({
  id,
  request,
}: Inquiry): Pick<Card, "key" | "text" | "isMarkdown" | "code" | "diff"> {
  if (request.kind === "question") return { key: id, text: request.text, isMarkdown: true };
  return { key: id, text: request.title, code: request.detail, diff: request.diff };
}

function closedCard(agent: string, inquiry: Inquiry): Card {
  const { request, outcome, answer } = inquiry;
  return {
    ...askedIn(inquiry),
    author: agent,
    title: request.kind === "question" ? "Asked you" : "Asked for permission",
    badge: outcome
      ? { text: INQUIRY_OUTCOMES[outcome], tone: REFUSAL_TONES[outcome] ?? "good" }
      : undefined,
    replies: answer === null ? [] : [{ author: "you", text: answer }],
  };
}

function openCard(agent: string, inquiry: Inquiry, links: Links): Card {
  const { request, deadline } = inquiry;
  const card = { ...askedIn(inquiry), author: agent, tone: "warning" } as const;

  if (request.kind === "question") {
    return {
      ...card,
      title: "Asks you",
      notes: [`You can also type an answer below. It waits until ${dateAndTime(deadline)}.`],
      actions: [
        ...request.options.map((option) => links.answer(inquiry, option, option, true)),
        links.answer(inquiry, "Do Not Answer", null),
      ],
    };
  }
  return {
    ...card,
    title: "Asks for permission",
    notes: termsOf(inquiry),
    actions: [
      links.answer(inquiry, "Allow Once", "once", true),
      links.answer(inquiry, "Allow for This Turn", "turn"),
      links.answer(inquiry, "Allow for This Thread", "thread"),
      links.answer(inquiry, "Refuse", "no"),
    ],
  };
}

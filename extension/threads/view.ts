import { dateAndTime } from "../../daemon/present/wording";
import type { Inquiry, Thread, ThreadFile, ThreadTurn } from "../../daemon/protocol/conversation";
import type { Action, Card } from "../ui/pages/messages";
import { timeOf } from "../ui/text";

/** The buttons that a thread's cards can have. */
export interface Links {
  answer(inquiry: Inquiry, label: string, answer: string | null, isPrimary?: boolean): Action;
  retry(turn: ThreadTurn): Action;
  file(file: ThreadFile): Action;
}

const ENDINGS: Partial<Record<ThreadTurn["status"], Pick<Card, "title" | "tone">>> = {
  completed: { title: "" },
  running: { title: "Working" },
  queued: { title: "Queued", tone: "muted" },
  stopped: { title: "Stopped", tone: "muted" },
  failed: { title: "Failed", tone: "bad" },
  cut_off: { title: "Cut off", tone: "warning" },
};

/** Each request, its answer, and whatever its turn is asking the user. */
export function cardsOf(thread: Thread, turns: ThreadTurn[], links: Links): Card[] {
  return turns.flatMap((turn) => {
    const inquiries = thread.inquiries.filter(({ turnId }) => turnId === turn.id);
    return [
      requestCard(turn),
      ...answerCards(turn, turn === turns.at(-1), links),
      ...inquiries.map((inquiry) => inquiryCard(turn, inquiry, links)),
    ];
  });
}

function requestCard({ id, text, attachments, createdAt }: ThreadTurn): Card {
  const notes = attachments.map(({ name }) => `Attached: ${name}`);
  const time = timeOf(createdAt, Date.now());
  return { key: `${id}/request`, author: "you", title: "", text, folds: true, notes, time };
}

function answerCards(turn: ThreadTurn, isLatest: boolean, links: Links): Card[] {
  const { id, agent, status, answer, failure, notices, artifacts, endedAt } = turn;
  const ending = ENDINGS[status];
  if (!ending) return [];
  const canRetry = isLatest && ["stopped", "failed", "cut_off"].includes(status);
  return [
    {
      key: id,
      author: agent,
      ...ending,
      time: endedAt === null ? undefined : timeOf(endedAt, Date.now()),
      text: answer ?? failure?.message,
      notes: notices,
      isLive: status === "running",
      actions: [
        ...artifacts.map((file) => links.file(file)),
        ...(canRetry ? [links.retry(turn)] : []),
      ],
    },
  ];
}

function inquiryCard({ agent }: ThreadTurn, inquiry: Inquiry, links: Links): Card {
  const { id, request, deadline } = inquiry;
  const card = { key: id, author: agent, tone: "warning" } as const;
  const until = dateAndTime(deadline);
  if (request.kind === "question") {
    return {
      ...card,
      title: "Asks you",
      text: request.text,
      notes: [`You can also type an answer below. It waits until ${until}.`],
      actions: [
        ...request.options.map((option) => links.answer(inquiry, option, option, true)),
        links.answer(inquiry, "Do Not Answer", null),
      ],
    };
  }
  return {
    ...card,
    title: "Asks for permission",
    text: request.title,
    code: request.detail,
    notes: [...(request.cwd ? [`In ${request.cwd}`] : []), `No answer by ${until} means no.`],
    actions: [
      links.answer(inquiry, "Allow Once", "once", true),
      links.answer(inquiry, "Allow for This Thread", "thread"),
      links.answer(inquiry, "Refuse", "no"),
    ],
  };
}

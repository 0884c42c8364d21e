import type { GateCheck, LedgerItem, Seat } from "../../protocol/collaboration";
import { excerpt } from "../../protocol/plain-text";
import { openItems } from "../state/ledger";
import { otherSeat, type State } from "../state/records";
import { quoted } from "../text";
import { check, type Todo } from "./check";

/** After this many responses, whoever raised an item must settle it. */
export const MAX_RESPONSES = 3;

/** The checks that nothing between the agents, or for the user, is left hanging. */
export function dialogueChecks(state: State): GateCheck[] {
  const tasks = openItems(state.ledger, "task").map(taskTodo);
  const disagreements = openItems(state.ledger, "disagreement").map(disagreementTodo);
  return [
    check("questions", "Every question is answered", questionTodos(state)),
    check("tasks", "Every task is closed", tasks),
    check("disagreements", "Every disagreement is settled", disagreements),
  ];
}

export function label({ id, text }: { id: string; text: string }): string {
  return `${id} (${quoted(excerpt(text, 120))})`;
}

function questionTodos({ messages, ledger }: State): Todo[] {
  const forPeers = messages
    .filter((message) => message.pending)
    .map((message) => ({
      seat: otherSeat(message.author as Seat),
      text: `Answer ${label(message)} with peer_send, reply_to "${message.id}".`,
    }));
  const forUser = openItems(ledger, "question").map((question): Todo => ({
    seat: "user",
    text: `Answer ${label(question)}.`,
  }));
  return [...forPeers, ...forUser];
}

/** Whether the seat that did not raise the item has had the last word on it. */
function isAnswered(item: LedgerItem): boolean {
  const last = item.responses.at(-1);
  return (
    item.responses.length >= MAX_RESPONSES || (last !== undefined && last.by !== item.raisedBy)
  );
}

function taskTodo(task: LedgerItem): Todo {
  const raiser = task.raisedBy as Seat;
  if (isAnswered(task)) {
    return {
      seat: raiser,
      text: `Look at the work on task ${label(task)} and close it with item_close.`,
    };
  }
  return {
    seat: otherSeat(raiser),
    text: `Do task ${label(task)}, then say what you did with item_respond.`,
  };
}

function disagreementTodo(item: LedgerItem): Todo {
  const raiser = item.raisedBy as Seat;
  if (isAnswered(item)) {
    return {
      seat: raiser,
      text: `Settle your disagreement ${label(item)} with item_close: as resolved, or as dissent if you still disagree.`,
    };
  }
  return {
    seat: otherSeat(raiser),
    text: `Give your position on disagreement ${label(item)} with item_respond.`,
  };
}

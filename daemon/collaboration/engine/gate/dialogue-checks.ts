import { awaitsAnswer } from "../../../present/states";
import type { GateCheck, LedgerItem, Seat } from "../../../protocol/collaboration";
import { excerpt } from "../../../present/plain-text";
import { openItems, wordsOfUser } from "../state/ledger";
import { otherSeat, type State } from "../state/records";
import { quoted } from "../text";
import { check, type Todo } from "./check";

/** After this many responses, whoever raised an item must settle it. */
const MAX_RESPONSES = 3;

/** The checks that nothing between the agents, or for the user, is left hanging. */
export function dialogueChecks(state: State): GateCheck[] {
  const tasks = openItems(state.ledger, "task").map(taskTodo);
  const disagreements = openItems(state.ledger, "disagreement").map(disagreementTodo);
  return [
    check("questions", "Every question is answered", questionTodos(state)),
    check("tasks", "Every task is closed", tasks),
    check("disagreements", "Every disagreement is settled", disagreements),
    check("comments", "Every comment of yours is answered", commentTodos(state)),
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

/** The user spoke to the agent that spoke last. A new comment goes to the synthesizer. */
function commentTodos({ ledger, run }: State): Todo[] {
  return ledger.filter(awaitsAnswer).map((item) => {
    const speakers = [item.raisedBy, ...item.responses.map(({ by }) => by)];
    const words = label({ id: item.id, text: wordsOfUser(item).at(-1) ?? "" });
    return {
      seat: speakers.findLast((speaker) => speaker !== "user") ?? run.synthesizer,
      text: `Answer the user on ${words} with item_respond: what you changed, or why not.`,
    };
  });
}

/** The responses less the user's, and less what the raiser said in answer to those. */
function argumentOn({ raisedBy, responses }: LedgerItem): LedgerItem["responses"] {
  return responses.filter(
    ({ by }, index) => by !== "user" && !(by === raisedBy && responses[index - 1]?.by === "user"),
  );
}

export function isArguedOut(item: LedgerItem): boolean {
  return argumentOn(item).length >= MAX_RESPONSES;
}

/** Whether the seat that did not raise the item has had the last word on it. */
function isAnswered(item: LedgerItem): boolean {
  const last = argumentOn(item).at(-1);
  return isArguedOut(item) || (last !== undefined && last.by !== item.raisedBy);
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

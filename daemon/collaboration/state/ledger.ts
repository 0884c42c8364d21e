import type { Actor, LedgerItem } from "../../protocol/collaboration";
import type { Board } from "./board";

type NewItem = Pick<LedgerItem, "kind" | "raisedBy" | "text"> &
  Partial<Pick<LedgerItem, "blocking" | "assignee" | "anchor" | "assessment">>;

const ALWAYS_BLOCKING: LedgerItem["kind"][] = ["disagreement", "task", "question"];

export function openItems(ledger: LedgerItem[], kind: LedgerItem["kind"]): LedgerItem[] {
  return ledger.filter((item) => item.kind === kind && item.status === "open");
}

export function blockingFindings(ledger: LedgerItem[]): LedgerItem[] {
  return openItems(ledger, "finding").filter((finding) => finding.blocking);
}

/** Finds a message, an item or a piece of evidence by an id as people and models type it. */
export function findById<Row extends { id: string }>(rows: Row[], id: string): Row | undefined {
  const wanted = id.replace(/[[\]\s]/g, "").toUpperCase();
  return rows.find((row) => row.id === wanted);
}

export function raiseItem(board: Board, fields: NewItem): LedgerItem {
  const number = board.state.ledger.filter(({ kind }) => kind === fields.kind).length + 1;
  const item: LedgerItem = {
    id: `${fields.kind.charAt(0).toUpperCase()}${number}`,
    blocking: ALWAYS_BLOCKING.includes(fields.kind),
    assignee: null,
    anchor: null,
    assessment: null,
    responses: [],
    status: "open",
    resolution: null,
    closedBy: null,
    createdAt: board.now(),
    ...fields,
  };
  board.add("ledger", item);
  board.report("ledger", item.raisedBy, item.id, `raised ${item.kind} ${item.id}: ${item.text}`);
  return item;
}

export function addResponse(
  board: Board,
  item: LedgerItem,
  response: LedgerItem["responses"][number],
): LedgerItem {
  const responses = [...item.responses, response];
  board.change("ledger", { id: item.id }, { responses });
  board.report("ledger", response.by, item.id, `responded to ${item.id}: ${response.text}`);
  return { ...item, responses };
}

/** The user's comment and replies on an item, oldest first. */
export function wordsOfUser({ raisedBy, text, responses }: LedgerItem): string[] {
  const all = [{ by: raisedBy, text }, ...responses];
  return all.filter(({ by }) => by === "user").map((said) => said.text);
}

export function closeItem(
  board: Board,
  item: LedgerItem,
  closing: { by: Actor; resolution: string; status: "closed" | "dissent" },
): void {
  const { by, resolution, status } = closing;
  board.change("ledger", { id: item.id }, { status, resolution, closedBy: by });
  const verb = status === "dissent" ? "recorded dissent on" : "closed";
  board.report("ledger", by, item.id, `${verb} ${item.id}: ${resolution}`);
}

export function recordDecision(board: Board, by: Actor, item: string | null, text: string): void {
  const id = `R${board.state.decisions.length + 1}`;
  board.add("decisions", { id, by, item, text, createdAt: board.now() });
}

import type { Actor, LedgerItem } from "../../../protocol/collaboration";
import type { State } from "./records";
import type { StoredRun } from "./stored-run";

type NewItem = Pick<LedgerItem, "kind" | "raisedBy" | "text"> &
  Partial<Pick<LedgerItem, "id" | "blocking" | "assignee" | "anchor" | "assessment">>;

const ALWAYS_BLOCKING: LedgerItem["kind"][] = ["disagreement", "task", "question"];

export function openItems(ledger: LedgerItem[], kind: LedgerItem["kind"], raisedBy?: Actor) {
  const open = ledger.filter((item) => item.kind === kind && item.status === "open");
  return raisedBy ? open.filter((item) => item.raisedBy === raisedBy) : open;
}

export function blockingFindings(ledger: LedgerItem[]): LedgerItem[] {
  return openItems(ledger, "finding").filter((finding) => finding.blocking);
}

/** Finds a message, an item or a piece of evidence by an id as people and models type it. */
export function findById<Row extends { id: string }>(rows: Row[], id: string): Row | undefined {
  const wanted = id.replace(/[[\]\s]/g, "").toUpperCase();
  return rows.find((row) => row.id === wanted);
}

/** Such as "F1, F3". */
export function idsOf(rows: { id: string | number }[]): string {
  return rows.map(({ id }) => id).join(", ");
}

/** The first id of a series that no row has. */
export function freeId(rows: { id: string }[], letter: string, first = 1): string {
  let number = first;
  while (findById(rows, `${letter}${number}`)) number += 1;
  return `${letter}${number}`;
}

/** The item that the user names: by its id, or as the result shows it. */
export function itemNamed(state: State, name: string): LedgerItem | undefined {
  return findById(state.ledger, state.mode.itemIdOf?.(state, name) ?? name);
}

export function raiseItem(stored: StoredRun, fields: NewItem): LedgerItem {
  const number = stored.state.ledger.filter(({ kind }) => kind === fields.kind).length + 1;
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
    createdAt: stored.now(),
    ...fields,
  };
  stored.add("ledger", item);
  stored.report("ledger", item.raisedBy, item.id, `raised ${item.kind} ${item.id}: ${item.text}`);
  return item;
}

export function addResponse(
  stored: StoredRun,
  item: LedgerItem,
  response: LedgerItem["responses"][number],
): LedgerItem {
  const responses = [...item.responses, response];
  stored.change("ledger", { id: item.id }, { responses });
  stored.report("ledger", response.by, item.id, `responded to ${item.id}: ${response.text}`);
  return { ...item, responses };
}

/** The user's comment and replies on an item, oldest first. */
export function wordsOfUser({ raisedBy, text, responses }: LedgerItem): string[] {
  const all = [{ by: raisedBy, text }, ...responses];
  return all.filter(({ by }) => by === "user").map((said) => said.text);
}

export function closeItem(
  stored: StoredRun,
  item: LedgerItem,
  closing: { by: Actor; resolution: string; status?: "closed" | "dissent" },
): void {
  const { by, resolution, status = "closed" } = closing;
  stored.change("ledger", { id: item.id }, { status, resolution, closedBy: by });
  const verb = status === "dissent" ? "recorded dissent on" : "closed";
  stored.report("ledger", by, item.id, `${verb} ${item.id}: ${resolution}`);
}

export function recordDecision(
  stored: StoredRun,
  by: Actor,
  item: string | null,
  text: string,
): void {
  const id = `R${stored.state.decisions.length + 1}`;
  stored.add("decisions", { id, by, item, text, createdAt: stored.now() });
}

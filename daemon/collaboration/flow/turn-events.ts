import type { TokenUsage, TurnEvent } from "../../protocol/turn";
import type { Board } from "../state/board";
import type { TurnRecord } from "../state/records";
import { budgetedTokens } from "./budget";

const MAX_RESEARCH_TARGET_CHARS = 2000;

type RecordedEvent = Extract<
  TurnEvent,
  { type: "worker_assigned" | "session" | "usage" | "research" }
>;

export function isRecorded(event: TurnEvent): event is RecordedEvent {
  return ["worker_assigned", "session", "usage", "research"].includes(event.type);
}

export function recordEvent(board: Board, turn: TurnRecord, event: RecordedEvent): void {
  const { id, seat } = turn;
  switch (event.type) {
    case "worker_assigned":
      board.change("turns", { id }, { generation: event.generation });
      return;
    case "session": {
      const { resume, sessionId, model = null, effort = null } = event.session;
      board.change("seats", { seat }, { resume, sessionId, model, effort });
      board.change("turns", { id }, { sessionId, model, effort });
      return;
    }
    case "usage":
      recordUsage(board, turn, event.usage);
      return;
    case "research": {
      const target = event.target.slice(0, MAX_RESEARCH_TARGET_CHARS);
      board.add("research", { seat, turnId: id, kind: event.kind, target, at: board.now() });
      return;
    }
  }
}

/** A usage event holds the turn's total, so the sums are made again from the turns. */
function recordUsage(board: Board, { id, seat }: TurnRecord, usage: TokenUsage): void {
  board.change("turns", { id }, { usage });
  const turns = board.all("turns");
  board.change(
    "seats",
    { seat },
    { usage: totalUsage(turns.filter((turn) => turn.seat === seat)) },
  );
  board.update({ spent: { ...board.run.spent, tokens: budgetedTokens(totalUsage(turns)) } });
}

function totalUsage(turns: TurnRecord[]): TokenUsage {
  const sum = (field: keyof TokenUsage) => turns.reduce((all, turn) => all + turn.usage[field], 0);
  return {
    inputTokens: sum("inputTokens"),
    cachedInputTokens: sum("cachedInputTokens"),
    outputTokens: sum("outputTokens"),
  };
}

import { addUsage, NO_USAGE } from "../../../host/usage";
import type { TokenUsage, TurnEvent } from "../../../protocol/turn";
import type { StoredRun } from "../state/stored-run";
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

export function recordEvent(stored: StoredRun, turn: TurnRecord, event: RecordedEvent): void {
  const { id, seat } = turn;
  switch (event.type) {
    case "worker_assigned":
      stored.change("turns", { id }, { generation: event.generation });
      return;
    case "session": {
      const { resume, sessionId, model = null, effort = null } = event.session;
      stored.change("seats", { seat }, { resume, sessionId, model, effort });
      stored.change("turns", { id }, { sessionId, model, effort });
      return;
    }
    case "usage":
      recordUsage(stored, turn, event.usage);
      return;
    case "research": {
      const target = event.target.slice(0, MAX_RESEARCH_TARGET_CHARS);
      stored.add("research", { seat, turnId: id, kind: event.kind, target, at: stored.now() });
      return;
    }
  }
}

/** A usage event holds the turn's total, so the sums are made again from the turns. */
function recordUsage(stored: StoredRun, { id, seat }: TurnRecord, usage: TokenUsage): void {
  stored.change("turns", { id }, { usage });
  const turns = stored.all("turns");
  stored.change(
    "seats",
    { seat },
    { usage: totalUsage(turns.filter((turn) => turn.seat === seat)) },
  );
  stored.update({ spent: { ...stored.run.spent, tokens: budgetedTokens(totalUsage(turns)) } });
}

function totalUsage(turns: TurnRecord[]): TokenUsage {
  return turns.map((turn) => turn.usage).reduce(addUsage, NO_USAGE);
}

import type { AgentCommand } from "../../protocol/stored-session";
import type { TurnRequest, TurnResult } from "../../protocol/turn";
import { COMPACTED, noSuchCommand, type TurnContext } from "../harness/adapter";
import { superviseTurn } from "../harness/supervise-turn";
import type { PiProcess } from "./process";

/** An extension's commands are left out: they are code, which no level of access holds. */
export const COMMANDS: AgentCommand[] = [
  { name: "compact", description: "Summarize the conversation, to free up context" },
];

export async function runCommand(
  pi: PiProcess,
  { command = "", prompt }: TurnRequest,
  turn: TurnContext,
): Promise<TurnResult> {
  if (command !== "compact") throw noSuchCommand(command, COMMANDS);
  turn.signal.throwIfAborted();
  turn.emit({ type: "turn_started" });
  const work = pi.command("compact", { customInstructions: prompt || undefined });
  await superviseTurn(work, turn.signal, {
    interrupt: () => pi.command("abort").then(() => undefined),
    stop: () => pi.stop(),
  });
  return { status: "completed", text: COMPACTED };
}

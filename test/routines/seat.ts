import type { TurnRequest } from "../../daemon/protocol/turn";
import type { TurnContext } from "../../daemon/workers/harness/adapter";
import { playCleanReport } from "../support/report-script";

/** A scripted agent's module that takes a report through to both approvals. */
export default async function play({ prompt }: TurnRequest, turn: TurnContext) {
  const call = async (name: string, args: unknown) => (await turn.callTool(name, args)).text;
  return { status: "completed", text: await playCleanReport({ prompt, call }) };
}

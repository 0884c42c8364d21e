import * as z from "zod";
import { parseJson } from "../../host/read";
import type { TurnRequest, TurnResult } from "../../protocol/turn";

/** Codex asks the model for JSON, but passes on whatever it answers. */
export function completed(text: string, { resultSchema }: TurnRequest): TurnResult {
  const structured = resultSchema && z.json().safeParse(parseJson(text)).data;
  return { status: "completed", text, structured };
}

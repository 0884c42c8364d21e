import * as z from "zod";
import { errorCodeOf, messageOf } from "../../host/errors";
import { BridgeError, invalidInput } from "../../protocol/errors";

/** No method needs a tenth of this, and code that walks a value would overflow its stack. */
export const MAX_NESTING = 64;

export const rpcRequestSchema = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).nullish(),
});

export const RPC_REQUEST_HELP =
  'Send one request: {"jsonrpc": "2.0", "id": 1, "method": "…", "params": {…}}.';

/** The id to answer under, for a message that is not a proper request. */
export function idOf(json: unknown): string | number | null {
  return rpcRequestSchema.pick({ id: true }).safeParse(json).data?.id ?? null;
}

/** The answer to a message that reaches no method. */
export function rpcRefusal(id: unknown, rpcCode: number, why: unknown) {
  const error = { code: rpcCode, message: messageOf(why), data: { code: errorCodeOf(why) } };
  return { jsonrpc: "2.0", id, error };
}

export function parseJson(text: string): unknown {
  if (isNestedTooDeeply(text)) {
    throw new BridgeError("too_large", `The JSON is nested over ${MAX_NESTING} levels deep.`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalidInput(`This is not valid JSON: ${messageOf(error)}`);
  }
}

/** Looks at the text, because parsing megabytes of brackets would itself hold up the daemon. */
function isNestedTooDeeply(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length && depth <= MAX_NESTING; at += 1) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === "[" || character === "{") depth += 1;
    else if (character === "]" || character === "}") depth -= 1;
  }
  return depth > MAX_NESTING;
}

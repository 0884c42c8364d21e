import { ErrorCodes } from "vscode-jsonrpc/node";
import { eventMethods } from "../../protocol/daemon-api";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { type Exchange, HTTP_STATUS, jsonReply, type Reply } from "./exchange";
import { idOf, RPC_REQUEST_HELP, rpcRefusal, rpcRequestSchema } from "./json-input";
import type { LocalLink } from "./local-link";

/** One JSON-RPC request in a plain POST. As is usual, a method's own error comes with status 200. */
export async function answerRpcPost(exchange: Exchange, link: LocalLink): Promise<Reply> {
  let json: unknown;
  try {
    json = await exchange.json();
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    return refusal(null, ErrorCodes.ParseError, error);
  }

  const invalid = (message: string) =>
    refusal(idOf(json), ErrorCodes.InvalidRequest, invalidInput(message));
  const request = rpcRequestSchema.safeParse(json).data;
  // The daemon takes no notifications, and silence would look like success.
  if (request?.id === undefined) return invalid(RPC_REQUEST_HELP);
  if (request.method === eventMethods.subscribe.name) {
    return invalid("A POST cannot carry events. Use GET /events, or upgrade the connection.");
  }
  return jsonReply(200, { ...(await link.send(request.method, request.params)), id: request.id });
}

function refusal(id: unknown, rpcCode: number, why: BridgeError): Reply {
  return jsonReply(HTTP_STATUS[why.code], rpcRefusal(id, rpcCode, why));
}

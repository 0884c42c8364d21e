import { Message, type MessageConnection, type ResponseMessage } from "vscode-jsonrpc/node";
import * as z from "zod";
import { eventNotification } from "../../protocol/daemon-api";
import { BridgeError, errorCodeSchema } from "../../protocol/errors";
import type { BridgeEvent } from "../../protocol/events";
import type { Method, ResultOf } from "../../protocol/method";
import { createRpcLink, type RpcLink } from "../../client/rpc-link";

const errorDataSchema = z.object({ code: errorCodeSchema });

/**
 * A JSON-RPC connection that lasts for one HTTP request, and takes one call at a time. Through it,
 * a route has the very checks and handlers that a client of /rpc has.
 */
export class LocalLink {
  onEvent: ((event: BridgeEvent) => void) | undefined;
  private readonly link: RpcLink;
  private onResponse: ((response: ResponseMessage) => void) | undefined;

  constructor(serve: (connection: MessageConnection) => void) {
    this.link = createRpcLink((message) => this.take(message));
    serve(this.link.connection);
  }

  send(method: string, params: unknown): Promise<ResponseMessage> {
    return new Promise((resolve) => {
      this.onResponse = resolve;
      const request = { jsonrpc: "2.0", id: 1, method, params };
      this.link.receive(request);
    });
  }

  async call<M extends Method>(method: M, params: unknown): Promise<ResultOf<M>> {
    const { result, error } = await this.send(method.name, params);
    if (!error) return result as ResultOf<M>;
    const code = errorDataSchema.safeParse(error.data).data?.code ?? "internal";
    throw new BridgeError(code, error.message);
  }

  close(): void {
    this.link.connection.dispose();
  }

  private take(message: Message): void {
    if (Message.isResponse(message)) this.onResponse?.(message);
    else if (Message.isNotification(message) && message.method === eventNotification.method) {
      this.onEvent?.((message.params as { event: BridgeEvent }).event);
    }
  }
}

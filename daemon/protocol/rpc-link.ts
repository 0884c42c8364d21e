import {
  createMessageConnection,
  Disposable,
  Event,
  type Message,
  type MessageConnection,
} from "vscode-jsonrpc/node";

export interface RpcLink {
  connection: MessageConnection;
  /** Queues a message for the connection, which handles them in order. */
  receive: (message: Message) => void;
}

/** A listening JSON-RPC connection whose bytes the caller moves itself. */
export function createRpcLink(send: (message: Message) => void): RpcLink {
  let deliver: ((message: Message) => void) | undefined;
  const quiet = { onError: Event.None, onClose: Event.None, dispose: () => undefined };
  const connection = createMessageConnection(
    {
      ...quiet,
      onPartialMessage: Event.None as Event<never>,
      listen: (callback) => {
        deliver = callback;
        return Disposable.create(() => (deliver = undefined));
      },
    },
    {
      ...quiet,
      write: (message) => {
        send(message);
        return Promise.resolve();
      },
      end: () => undefined,
    },
  );
  connection.listen();
  return { connection, receive: (message) => deliver?.(message) };
}

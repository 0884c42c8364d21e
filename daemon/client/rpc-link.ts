import {
  createMessageConnection,
  Disposable,
  Event,
  type Message,
  type MessageConnection,
  type MessageWriter,
} from "vscode-jsonrpc/node";

export interface RpcLink {
  connection: MessageConnection;
  /** Queues a message for the connection, which handles them in order. */
  receive: (message: Message) => void;
}

const quiet = { onError: Event.None, onClose: Event.None, dispose: () => undefined };

/** The library's own writer waits for a later tick, so all other work in hand would go first. */
export function immediateWriter(send: (message: Message) => void): MessageWriter {
  return {
    ...quiet,
    write: (message) => {
      send(message);
      return Promise.resolve();
    },
    end: () => undefined,
  };
}

/** A listening JSON-RPC connection whose bytes the caller moves itself. */
export function createRpcLink(send: (message: Message) => void): RpcLink {
  let deliver: ((message: Message) => void) | undefined;
  const connection = createMessageConnection(
    {
      ...quiet,
      onPartialMessage: Event.None as Event<never>,
      listen: (callback) => {
        deliver = callback;
        return Disposable.create(() => (deliver = undefined));
      },
    },
    immediateWriter(send),
  );
  connection.listen();
  return { connection, receive: (message) => deliver?.(message) };
}

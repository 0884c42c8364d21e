import { join } from "node:path";
import type { Duplex } from "node:stream";
import { onTestFinished } from "vitest";
import type { MessageConnection } from "vscode-jsonrpc/node";
import { DaemonClient, openRpcSocket } from "../../../daemon/client/client";
import { FrameDecoder } from "../../../daemon/client/frames";
import { EventLog } from "../../../daemon/store/event-log";
import { openStore } from "../../../daemon/store/open-store";
import { ApiServer } from "../../../daemon/surfaces/api/server";
import { serveEvents } from "../../../daemon/surfaces/api/subscriptions";
import { scratchFolder } from "../../support/scratch";
import { httpClient } from "./http";

export const TOKEN = "the-right-token";

export function event(subject: string, payload: unknown = {}, topic = "collaboration"): any {
  return { topic, subject, payload };
}

/** The real server and event log in this process, with a few methods made for testing. */
export async function serveApi({ retained = 1000 } = {}) {
  const folder = scratchFolder();
  // On sql.js a commit waits for its save, which is where a gap or repeat could arise.
  const store = await openStore(join(folder, "bridge.sqlite"), "sql.js");
  const log = new EventLog(store, Date.now, retained);
  const connections = new Set<MessageConnection>();
  const held: (() => void)[] = [];
  const server = new ApiServer(TOKEN, (connection) => {
    connections.add(connection);
    connection.onDispose(() => connections.delete(connection));
    serveEvents(connection, log);
    connection.onRequest("echo", (params: unknown) => params);
    connection.onRequest("hold", () => new Promise<void>((resolve) => held.push(resolve)));
  });
  const address = join(folder, "api.sock");
  await server.listen(address);
  onTestFinished(async () => {
    server.stopAccepting();
    await Promise.all([server.disconnectAll(), store.close()]);
  });

  const socket = async () => (await openRpcSocket(address, TOKEN)).on("error", () => undefined);
  return {
    ...{ address, server, store, log, connections, held, socket },
    http: httpClient(address, TOKEN),
    client: async () => new DaemonClient(await socket()),
    append: (...events: any[]) => store.write(() => events.forEach((each) => log.append(each))),
  };
}

/** A list that grows with each message that arrives. */
export function received(socket: Duplex): any[] {
  const messages: any[] = [];
  const frames = new FrameDecoder(Infinity);
  socket.on("data", (chunk) => {
    for (const body of frames.push(chunk)) messages.push(JSON.parse(body));
  });
  return messages;
}

import { expect, test } from "vitest";
import { eventMethods } from "../../../daemon/protocol/daemon-api";
import { encodeFrame } from "../../../daemon/client/frames";
import { EventLog } from "../../../daemon/store/event-log";
import { eventually } from "../../support/daemon";
import { event, received, serveApi } from "./served";

const range = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => from + index);

test("clients that join amid writes get every event once, in order", async () => {
  const api = await serveApi();
  const client = await api.client();
  await api.append(event("a"), event("a"), event("a"));

  const seen: (number | null)[][] = [];
  const writes = [];
  for (let joiner = 0; joiner < 30; joiner++) {
    writes.push(api.append(event("a")), api.append(event("a")));
    const ids: (number | null)[] = (seen[joiner] = []);
    const { latestId, missed } = await client.subscribe({ after: 2 }, ({ id }) => ids.push(id));
    expect(missed).toBe(false);
    expect(ids).toContain(latestId);
  }
  await Promise.all(writes);
  await eventually(() => expect(seen.every((ids) => ids.includes(63))).toBe(true));
  for (const ids of seen) expect(ids).toEqual(range(3, 63));
});

test("filters apply to replayed and live events, and live-only ones are not replayed", async () => {
  const api = await serveApi();
  const send = async () => {
    await api.append(event("a", "stored"), event("b"), event("a", {}, "agent"));
    api.log.broadcast(event("a", "live only"));
  };
  await send();
  const seen: unknown[] = [];
  const filter = { after: 0, topic: "collaboration", subject: "a" } as const;
  await (await api.client()).subscribe(filter, ({ id, payload }) => seen.push([id, payload]));
  await send();

  await eventually(() => expect(seen).toHaveLength(3));
  expect(seen).toEqual([
    [1, "stored"],
    [4, "stored"],
    [null, "live only"],
  ]);
});

test("an id that is too old, or from another database, is reported as missed", async () => {
  const api = await serveApi({ retained: 5 });
  await api.append(...range(1, 20).map(() => event("a")));
  const client = await api.client();
  const from = async (after?: number) => {
    const ids: unknown[] = [];
    const { latestId, missed } = await client.subscribe({ after }, ({ id }) => ids.push(id));
    return { latestId, missed, ids };
  };

  expect(await from(15)).toEqual({ latestId: 20, missed: false, ids: range(16, 20) });
  expect(await from(14)).toEqual({ latestId: 20, missed: true, ids: [] });
  expect(await from(21)).toEqual({ latestId: 20, missed: true, ids: [] });
  expect(await from()).toEqual({ latestId: 20, missed: false, ids: [] });
  expect(api.store.all("SELECT id FROM events")).toHaveLength(5);
  expect(new EventLog(api.store).latestId).toBe(20);
});

test("the event of a transaction that fails is never pushed", async () => {
  const api = await serveApi();
  const seen: string[] = [];
  await (await api.client()).subscribe({}, ({ subject }) => seen.push(subject));
  const failing = api.store.write(() => {
    api.log.append(event("undone"));
    throw new Error("no");
  });
  await expect(failing).rejects.toThrow("no");
  await api.append(event("kept"));
  await eventually(() => expect(seen).toEqual(["kept"]));
});

test("after unsubscribing, nothing more is sent", async () => {
  const api = await serveApi();
  const socket = await api.socket();
  const messages = received(socket);
  const call = async (id: number, method: string) => {
    socket.write(encodeFrame({ jsonrpc: "2.0", id, method }));
    await eventually(() => expect(messages.at(-1)?.id).toBe(id));
  };
  await call(1, eventMethods.subscribe.name);
  api.log.broadcast(event("heard"));
  await call(2, eventMethods.unsubscribe.name);
  api.log.broadcast(event("unheard"));
  await call(3, "echo");
  expect(messages.flatMap(({ params }) => params?.event.subject ?? [])).toEqual(["heard"]);
});

test("a client that stops reading is dropped, and the others carry on", async () => {
  const api = await serveApi();
  const stalled = await api.socket();
  const answers = received(stalled);
  stalled.write(encodeFrame({ jsonrpc: "2.0", id: 1, method: "events/subscribe" }));
  await eventually(() => expect(answers).toHaveLength(1));
  stalled.pause();

  let delivered = () => {};
  await (await api.client()).subscribe({}, () => delivered());
  const megabyte = "x".repeat(2 ** 20);
  for (let sent = 0; sent < 40; sent++) {
    api.log.broadcast(event("a", megabyte));
    await new Promise<void>((resolve) => (delivered = resolve));
  }
  expect(api.connections.size).toBe(1);
});

test("all that was sent before the daemon left is handled before onClose", async () => {
  const api = await serveApi();
  const client = await api.client();
  let count = 0;
  await client.subscribe({}, () => count++);
  const countAtClose = new Promise((resolve) => client.onClose(() => resolve(count)));
  for (let sent = 0; sent < 500; sent++) api.log.broadcast(event("a"));
  await api.server.disconnectAll();
  expect(await countAtClose).toBe(500);
});

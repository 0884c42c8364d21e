import { once } from "node:events";
import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { event, serveApi } from "./served";

test("a stream replays from its id, says when it is live, and keeps text as data", async () => {
  const api = await serveApi();
  await api.append(event("a"), event("a"), event("b"), event("a"));
  const byQuery = await api.http.stream("/events?after=1&subject=a");
  const byHeader = await api.http.stream("/events?after=0", { "last-event-id": "3" });
  const fromNow = await api.http.stream("/events");
  expect(fromNow.response.headers["content-type"]).toBe("text/event-stream");

  const forged = "\r\n\r\nevent: missed\nid: 99\n\n";
  api.log.broadcast(event("a", forged));
  await api.append(event("a"));
  const live = ["ready 4", "collaboration", "collaboration 5"];
  await eventually(() => {
    expect(byQuery.outline()).toEqual(["collaboration 2", "collaboration 4", ...live]);
    expect(byHeader.outline()).toEqual(["collaboration 4", ...live]);
    expect(fromNow.outline()).toEqual(live);
  });
  expect(fromNow.events[1].data.payload).toBe(forged);
});

test("streams that join amid writes get every event once, with ids that never fall", async () => {
  const api = await serveApi();
  const streams = [];
  for (let joiner = 0; joiner < 15; joiner++) {
    void api.append(event("a"), event("a"));
    streams.push(await api.http.stream("/events?after=0"));
  }
  for (const { events } of streams) {
    const stored = () =>
      events.filter((each) => each.event !== "ready").map(({ id }) => Number(id));
    await eventually(() => expect(stored()).toEqual(Array.from({ length: 30 }, (_, at) => at + 1)));
    const ids = events.map(({ id }) => Number(id));
    expect(ids).toEqual(ids.toSorted((a, b) => a - b));
  }
});

test("it says when events were missed, and refuses an id that is not one", async () => {
  const api = await serveApi({ retained: 2 });
  await api.append(event("a"), event("a"), event("a"), event("a"));
  const late = await api.http.stream("/events", { "last-event-id": "1" });
  await eventually(() => expect(late.outline()).toEqual(["missed", "ready 4"]));

  expect((await api.http.send("GET /events?after=soon")).status).toBe(400);
  expect((await api.http.send("GET /events", "", { "last-event-id": "M1" })).status).toBe(400);
});

test("a client that stops reading is cut off, and one that reads is kept to the end", async () => {
  const api = await serveApi();
  (await api.http.stream("/events")).response.pause();
  const reader = await api.http.stream("/events");
  const megabyte = "x".repeat(2 ** 20);
  for (let sent = 1; sent <= 40; sent++) {
    api.log.broadcast(event("a", megabyte));
    while (reader.events.length <= sent) await once(reader.response, "data");
  }
  expect(api.connections.size).toBe(1);

  await Promise.all([once(reader.response, "end"), api.server.disconnectAll()]);
  expect(api.connections.size).toBe(0);
});

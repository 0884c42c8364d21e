import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineMethod } from "../../../daemon/protocol/method";
import { queryParams } from "../../../daemon/surfaces/api/routes";
import { eventually } from "../../support/daemon";
import { serveApi, TOKEN } from "./served";

const rpc = (method: string, params?: unknown) => ({ jsonrpc: "2.0", id: "a", method, params });
const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

test("a POST to /rpc is one call, also when the file was saved with a byte order mark", async () => {
  const { http, connections } = await serveApi();
  const params = { text: `报告 \\" ${nested(100)}`, deep: JSON.parse(nested(62)) };
  expect(await http.send("POST /rpc", `\uFEFF${JSON.stringify(rpc("echo", params))}\r\n`)).toEqual({
    status: 200,
    headers: expect.objectContaining({ "agent-bridge-protocol": "1" }),
    body: { jsonrpc: "2.0", id: "a", result: params },
  });
  await eventually(() => expect(connections.size).toBe(0));
});

test.each([
  ["an unknown method", rpc("nope"), 200, -32601],
  ["no body", "", 400, -32600],
  ["no id", { jsonrpc: "2.0", method: "echo" }, 400, -32600],
  ["a batch", [rpc("echo")], 400, -32600],
  ["a subscription", rpc("events/subscribe"), 400, -32600],
  ["broken JSON", "{nope", 400, -32700],
  ["Latin-1", Buffer.from('"caf\xe9"', "latin1"), 400, -32700],
  ["65 levels", rpc("echo", { deep: JSON.parse(nested(63)) }), 413, -32700],
  ["a million levels", nested(1e6), 413, -32700],
  ["9 MiB", "x".repeat(9 * 2 ** 20), 413, -32700],
])("a POST to /rpc with %s gets an error", async (_kind, body, status, code) => {
  const { http } = await serveApi();
  expect(await http.send("POST /rpc", body)).toMatchObject({ status, body: { error: { code } } });
});

test("an oversized body is refused before it is sent, or as soon as it passes the limit", async () => {
  const { http } = await serveApi();
  const announced = http.begin("POST /collaborations", {
    "content-length": "9000000",
    expect: "100-continue",
  });
  announced.sent.on("continue", () => expect.unreachable()).flushHeaders();
  expect((await announced.response).statusCode).toBe(413);

  const endless = http.begin("POST /collaborations");
  endless.sent.write("x".repeat(9 * 2 ** 20));
  expect((await endless.response).statusCode).toBe(413);

  const small = http.begin("POST /rpc", { expect: "100-continue" });
  small.sent.on("continue", () => small.sent.end(JSON.stringify(rpc("echo", {})))).flushHeaders();
  expect((await small.response).statusCode).toBe(200);
});

test.each([
  ["bare JSON", '{"jsonrpc":"2.0"}\n', 400],
  ["huge headers", `GET /events HTTP/1.1\r\nX: ${"x".repeat(20_000)}\r\n\r\n`, 431],
  [
    "a WebSocket upgrade",
    `GET /rpc HTTP/1.1\r\nAuthorization: Bearer ${TOKEN}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n`,
    400,
  ],
])("%s on the socket gets a JSON error", async (_kind, bytes, status) => {
  const socket = connect((await serveApi()).address);
  socket.write(bytes);
  expect(await text(socket)).toMatch(RegExp(`^HTTP/1.1 ${status} .*"invalid_input"`, "s"));
});

test("of pipelined requests only the first is run", async () => {
  const api = await serveApi();
  const body = JSON.stringify(rpc("hold"));
  const head = `POST /rpc HTTP/1.1\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Length: ${body.length}`;
  const socket = connect(api.address).resume();
  socket.write(`${head}\r\n\r\n${body}`.repeat(50));
  await eventually(() => expect(api.held).not.toEqual([]));
  api.held[0]();
  await once(socket, "close");
  expect(api.held).toHaveLength(1);
});

test("a call that is open when the daemon leaves gets 503", async () => {
  const api = await serveApi();
  const open = api.http.send("POST /rpc", rpc("hold"));
  await eventually(() => expect(api.held).toHaveLength(1));
  api.server.stopAccepting();
  await api.server.disconnectAll();
  expect(await open).toMatchObject({
    status: 503,
    body: { error: { code: "daemon_unavailable" } },
  });
});

test("a query's values take the types of the method's parameters", () => {
  const fields = {
    n: z.int().default(1),
    on: z.boolean(),
    id: z.string(),
    tag: z.string().array(),
  };
  const method = defineMethod("m", "", z.strictObject(fields), z.any());
  const read = (query: string) => queryParams(new URLSearchParams(query), method);
  expect(read("n=5&on=false&id=007&tag=a")).toEqual({ n: 5, on: false, id: "007", tag: ["a"] });
  expect(read("n=&on=no&id=a&id=b")).toEqual({ n: "", on: "no", id: ["a", "b"] });
});

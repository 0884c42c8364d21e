import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { z } from "zod";
import { openRpcSocket } from "../../../daemon/client/client";
import { eventMethods } from "../../../daemon/protocol/daemon-api";
import { encodeFrame, FrameDecoder } from "../../../daemon/client/frames";
import { defineMethod } from "../../../daemon/protocol/method";
import { ApiServer } from "../../../daemon/surfaces/api/server";
import { eventually } from "../../support/daemon";
import { scratchFolder } from "../../support/scratch";
import { httpClient } from "./http";
import { received, serveApi, TOKEN } from "./served";

const echo = defineMethod("echo", "", z.any(), z.any());
const hold = defineMethod("hold", "", z.any(), z.any());
const request = (id: number, method: string) => encodeFrame({ jsonrpc: "2.0", id, method });

test.each(["", "wrong", `${TOKEN}x`])("the token %j is refused", async (token) => {
  const api = await serveApi();
  await expect(openRpcSocket(api.address, token)).rejects.toMatchObject({ code: "unauthorized" });
  expect(api.connections.size).toBe(0);
});

test.each([
  ["/rpc", "wrong", 401, "unauthorized"],
  ["/other", "wrong", 401, "unauthorized"],
  ["/other", TOKEN, 404, "not_found"],
  ["/rpc", TOKEN, 405, "invalid_input"],
])("a plain GET %s with the token %s gets %i", async (path, token, status, code) => {
  const http = httpClient((await serveApi()).address, token);
  expect(await http.send(`GET ${path}`)).toMatchObject({ status, body: { error: { code } } });
});

test("the stock JSON-RPC library can talk to it", async () => {
  const socket = await (await serveApi()).socket();
  const connection = createMessageConnection(
    new StreamMessageReader(socket),
    new StreamMessageWriter(socket),
  );
  connection.listen();
  expect(await connection.sendRequest("echo", { text: "报告 😀" })).toEqual({ text: "报告 😀" });
  await expect(connection.sendRequest("nope")).rejects.toMatchObject({ code: -32601 });
  connection.dispose();
});

test("frames are read the same wherever the stream is cut", () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }));
  const property = fc.property(texts, fc.integer({ min: 1, max: 60 }), (messages, size) => {
    const stream = Buffer.concat(messages.map(encodeFrame));
    const decoder = new FrameDecoder(1000);
    const bodies = [];
    for (let at = 0; at < stream.length; at += size) {
      bodies.push(...decoder.push(stream.subarray(at, at + size)));
    }
    expect(bodies.map((body) => JSON.parse(body))).toEqual(messages);
  });
  fc.assert(property, { seed: 2 });
});

test.each([
  ["an oversized message, before its body", "Content-Length: 9000000\r\n\r\n", "too_large"],
  ["JSON with no header", '{"jsonrpc":"2.0","id":1,"method":"echo"}\n', "invalid_input"],
  ["a header in bare line feeds", "Content-Length: 2\n\n{}", "invalid_input"],
  ["a negative length", "Content-Length: -5\r\n\r\n", "invalid_input"],
  ["a header with no end", "x".repeat(2000), "invalid_input"],
])("it answers and hangs up on %s", async (_kind, bytes, code) => {
  const socket = await (await serveApi()).socket();
  const messages = received(socket);
  socket.write(bytes);
  await once(socket, "end");
  expect(messages).toMatchObject([{ id: null, error: { data: { code } } }]);
});

test.each([
  ["{nope", null, -32700],
  ["[".repeat(65) + "]".repeat(65), null, -32700],
  ["null", null, -32600],
  ['[{"jsonrpc":"2.0","id":1,"method":"echo"}]', null, -32600],
  ['{"id":5,"method":"echo"}', 5, -32600],
  ['{"jsonrpc":"2.0","id":5,"method":"echo","params":[1]}', 5, -32600],
])("the message %s gets an error, and the connection lives on", async (body, id, code) => {
  const socket = await (await serveApi()).socket();
  const messages = received(socket);
  socket.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  socket.end(request(9, "echo"));
  await once(socket, "end");
  expect(messages).toMatchObject([{ id, error: { code } }, { id: 9 }]);
});

test("the client gets bad parameters and an oversized call refused, and stays usable", async () => {
  const client = await (await serveApi()).client();
  await expect(client.call(eventMethods.subscribe, { topic: "x" } as any)).rejects.toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining("collaboration"),
  });
  const huge = { text: "x".repeat(9 * 2 ** 20) };
  await expect(client.call(echo, huge)).rejects.toMatchObject({ code: "too_large" });
  expect(await client.call(echo, { still: "here" })).toEqual({ still: "here" });
});

test("a flood of requests is read only as fast as it is answered", async () => {
  const api = await serveApi();
  const socket = await api.socket();
  const answers = received(socket);
  const params = { padding: "x".repeat(4000) };
  for (let id = 0; id < 1000; id++) {
    socket.write(encodeFrame({ jsonrpc: "2.0", id, method: "hold", params }));
  }
  await eventually(() => expect(api.held.length).toBeGreaterThanOrEqual(256));
  const other = await api.client();
  for (let turn = 0; turn < 100; turn++) await other.call(echo, {});
  expect(api.held.length).toBeLessThan(300);

  await eventually(() => {
    for (const release of api.held.splice(0)) release();
    expect(answers).toHaveLength(1000);
  });
});

test("while stopping it refuses new calls, and open ones fail when it leaves", async () => {
  const api = await serveApi();
  const client = await api.client();
  const open = client.call(hold, {}).catch((error) => error);
  await eventually(() => expect(api.held).toHaveLength(1));

  api.server.stopAccepting();
  await expect(client.call(echo, {})).rejects.toThrow("The daemon is stopping.");
  await api.server.disconnectAll();
  expect(await open).toMatchObject({ code: "daemon_unavailable" });
  await expect(client.call(echo, {})).rejects.toMatchObject({ code: "daemon_unavailable" });
});

test("it does not listen in a folder that others can enter", async () => {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const listening = new ApiServer(TOKEN, () => undefined).listen(join(folder, "api.sock"));
  await expect(listening).rejects.toThrow("not private");
});

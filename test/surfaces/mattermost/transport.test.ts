import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { nodeTransport } from "../../../daemon/surfaces/mattermost/server/transport";

async function addressOf(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function get(url: string, signal = new AbortController().signal) {
  return nodeTransport(url, { method: "GET", headers: {}, body: undefined, signal });
}

test("an answer that stalls halfway fails when the request is aborted", async () => {
  const address = await addressOf(createServer((_request, response) => response.write("[1,")));
  const deadline = new AbortController();
  const reading = (await get(`http://${address}`, deadline.signal)).text();
  deadline.abort();
  await expect(reading).rejects.toThrow(/aborted/);
});

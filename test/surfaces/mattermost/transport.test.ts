import { createServer } from "node:http";
import { expect, test } from "vitest";
import { nodeTransport } from "../../../daemon/surfaces/mattermost/server/transport";
import { listenOnLoopback } from "../../support/listener";

test("an answer that stalls halfway fails when the request is aborted", async () => {
  const address = await listenOnLoopback(
    createServer((_request, response) => response.write("[1,")),
  );
  const deadline = new AbortController();
  const request = { method: "GET", headers: {}, body: undefined, signal: deadline.signal };
  const reading = (await nodeTransport(`http://${address}`, request)).text();
  deadline.abort();
  await expect(reading).rejects.toThrow(/aborted/);
});

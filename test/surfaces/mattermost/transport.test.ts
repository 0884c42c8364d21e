import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { createServer as createSecureServer, globalAgent } from "node:https";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { nodeTransport } from "../../../daemon/surfaces/mattermost/server/transport";
import { lacks, pathOf } from "../../support/needs";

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

test.skipIf(lacks("openssl"))("HTTPS works, and only with a trusted certificate", async () => {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"];
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const pem = execFileSync(pathOf("openssl"), ["req", "-x509", ...key, ...subject], {
    stdio: "pipe",
  });
  const server = createSecureServer({ key: pem, cert: pem }, (_request, response) =>
    response.end("[1]"),
  );
  const url = `https://${await addressOf(server)}`;

  await expect(get(url)).rejects.toThrow(/self.signed/);
  globalAgent.options.ca = pem;
  onTestFinished(() => void delete globalAgent.options.ca);
  expect(await (await get(url)).json()).toEqual([1]);
});

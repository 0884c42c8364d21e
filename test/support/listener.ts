import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** Serves on a free port until the current test ends, and gives the host with that port. */
export async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A web server on loopback that notes what it is asked for, and who merely connects. */
export async function startListener(body = "Downloaded.", status = 200) {
  const heard = { connections: 0, paths: [] as string[] };
  const server = createServer((request, response) => {
    heard.paths.push(request.url!);
    response.writeHead(status).end(body);
  });
  server.on("connection", () => (heard.connections += 1));
  return { url: `http://${await listenOnLoopback(server)}`, heard };
}

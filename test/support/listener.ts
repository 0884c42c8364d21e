import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** A web server on loopback that notes what it is asked for, and who merely connects. */
export async function startListener(body = "Downloaded.", status = 200) {
  const heard = { connections: 0, paths: [] as string[] };
  const server = createServer((request, response) => {
    heard.paths.push(request.url!);
    response.writeHead(status).end(body);
  });
  server.on("connection", () => (heard.connections += 1));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, heard };
}

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { createServer as createSecureServer } from "node:tls";
import { onTestFinished } from "vitest";
import { pathOf } from "./needs";
import { scratchFolder } from "./scratch";

/**
 * Servers as a company has them: reached only through a proxy, under a private authority.
 * `hosts` gives each name's plain server on loopback. The proxy refuses any other name,
 * and with a `login` of the form `name:password`, whoever does not give it.
 */
export async function startPrivateNetwork(hosts: Record<string, string>, login?: string) {
  const { authorityFile, ...identity } = issueCertificate(Object.keys(hosts));
  const sockets = new Set<Socket>();
  const splice = (one: Socket, other: Socket) => {
    for (const [from, to] of [
      [one, other],
      [other, one],
    ]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).pipe(to);
    }
  };
  const listen = async (server: Server) => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => {
      server.close();
      for (const socket of sockets) socket.destroy();
    });
    return (server.address() as AddressInfo).port;
  };

  const fronts = new Map<string, number>();
  for (const [host, url] of Object.entries(hosts)) {
    const pass = (socket: Socket) =>
      splice(socket, connect(Number(new URL(url).port), "127.0.0.1"));
    fronts.set(`${host}:443`, await listen(createSecureServer(identity, pass)));
  }
  const proxy = createServer((_request, response) => response.writeHead(403).end());
  proxy.on("connect", ({ url = "", headers }, socket: Socket) => {
    const refuse = (status: string) =>
      void socket.on("error", () => undefined).end(`HTTP/1.1 ${status}\r\n\r\n`);
    if (login && headers["proxy-authorization"] !== `Basic ${btoa(login)}`) {
      return refuse("407 Proxy Authentication Required");
    }
    const port = fronts.get(url);
    if (!port) return refuse("403 Forbidden");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, connect(port, "127.0.0.1"));
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  return { proxyUrl: login ? `http://${login}@${address}` : `http://${address}`, authorityFile };
}

function issueCertificate(names: string[]) {
  const cwd = scratchFolder();
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  const issue = (name: string, ...more: string[]) => {
    const files = ["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`];
    execFileSync(pathOf("openssl"), ["req", "-x509", ...newKey, ...files, ...more], {
      cwd,
      stdio: "pipe",
    });
  };
  issue("authority");
  issue(
    "server",
    ...["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"],
    ...["-addext", `subjectAltName=${names.map((name) => `DNS:${name}`).join(",")}`],
  );
  const [key, cert] = ["server.key", "server.pem"].map((file) => readFileSync(join(cwd, file)));
  return { key, cert, authorityFile: join(cwd, "authority.pem") };
}

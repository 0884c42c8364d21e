import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";

export const FORWARDER_FILE = "forward.cjs";

/**
 * Runs inside the sandbox: listens on each granted port, passes connections to the socket of that
 * name beside it, and then runs the command.
 */
const FORWARDER = `
const { spawn } = require("node:child_process");
const net = require("node:net");
const [ports, program, ...args] = process.argv.slice(2);

function listen(port, host) {
  const server = net.createServer({ allowHalfOpen: true }, (inner) => {
    const outer = net.connect({ path: __dirname + "/" + port, allowHalfOpen: true });
    inner.on("error", () => outer.destroy()).pipe(outer);
    outer.on("error", () => inner.destroy()).pipe(inner);
  });
  return new Promise((resolve) => {
    server.listen(Number(port), host, resolve).on("error", (error) => {
      if (host !== "::1") console.error("Port " + port + " is not forwarded: " + error.message);
      resolve();
    });
  });
}

const listeners = ports.split(",").flatMap((port) => [listen(port, "127.0.0.1"), listen(port, "::1")]);
Promise.all(listeners).then(() => {
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  spawn(program, args, { stdio: "inherit", env }).on("exit", (code, signal) => {
    process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
  });
});
`;

/** Puts the forwarder in `dir`, with a socket for each port that leads to the host's own. */
export async function servePorts(dir: string, ports: number[]): Promise<() => void> {
  await writeFile(join(dir, FORWARDER_FILE), FORWARDER);
  const sockets = new Set<Socket>();
  const pipe = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on("close", () => sockets.delete(from));
    from.on("error", () => to.destroy()).pipe(to);
  };
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (inner) => {
      const outer = connect({ host: "localhost", port, allowHalfOpen: true });
      pipe(inner, outer);
      pipe(outer, inner);
    }).listen(join(dir, String(port))),
  );
  const close = () => {
    for (const server of servers) server.close();
    for (const socket of sockets) socket.destroy();
  };
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
  } catch (error) {
    close();
    throw error;
  }
  return close;
}

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { McpServerStdio } from "@agentclientprotocol/sdk";

const SECRET_CHARS = 64;

/** What the agent starts as its MCP server. It is not a file, since an update may delete ours. */
const RELAY = `const socket = require("node:net").connect(process.env.BRIDGE_TOOLS_SOCKET);
socket.write(process.env.BRIDGE_TOOLS_CAPABILITY);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("error", () => process.exit(1)).on("close", () => process.exit());`;

export interface Grant {
  /** How the agent reaches it. */
  launch: Omit<McpServerStdio, "name">;
  /** Ends its connections, and refuses its secret from now on. */
  revoke(): void;
}

/** The worker's private socket. The secret that opens a connection says whose it is. */
export class ToolSocket {
  private readonly holders = new Map<string, (socket: Socket) => void>();
  private address: Promise<string> | undefined;

  async grant(serve: (socket: Socket) => void): Promise<Grant> {
    const address = await (this.address ??= this.listen());
    const secret = randomBytes(SECRET_CHARS / 2).toString("hex");
    const sockets = new Set<Socket>();
    this.holders.set(secret, (socket) => {
      sockets.add(socket.once("close", () => sockets.delete(socket)));
      serve(socket);
    });

    const env = [
      { name: "BRIDGE_TOOLS_SOCKET", value: address },
      { name: "BRIDGE_TOOLS_CAPABILITY", value: secret },
      { name: "ELECTRON_RUN_AS_NODE", value: "1" },
    ];
    return {
      launch: { command: process.execPath, args: ["-e", RELAY.replaceAll("\n", " ")], env },
      revoke: () => {
        this.holders.delete(secret);
        for (const socket of sockets) socket.destroy();
      },
    };
  }

  private async listen(): Promise<string> {
    const address = privateAddress();
    const server = createServer((socket) => this.admit(socket));
    await once(server.listen(address), "listening");
    return address;
  }

  private admit(socket: Socket): void {
    socket.on("error", () => socket.destroy());
    const readSecret = () => {
      const secret = socket.read(SECRET_CHARS) as Buffer | null;
      if (secret === null) return;
      socket.off("readable", readSecret);
      const serve = this.holders.get(secret.toString());
      if (serve) serve(socket);
      else socket.destroy();
    };
    socket.on("readable", readSecret);
  }
}

/** Not in the worker's own folder, whose path may be too long for a socket. */
function privateAddress(): string {
  if (process.platform === "win32") {
    return `\\\\.\\pipe\\agent-bridge-tools-${randomBytes(16).toString("hex")}`;
  }
  const folder = mkdtempSync(join(tmpdir(), "bridge-tools-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "socket");
}

import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { Sandbox } from "../../../daemon/repository/sandbox/sandbox";
import type { CommandRequest } from "../../../daemon/repository/sandbox/sandbox";
import type { Ledger } from "../../../daemon/repository/sandbox/supervise";
import { scratchFolder } from "../../support/scratch";

export const SYSTEM_PATH = `${dirname(process.execPath)}:${process.env.PATH}`;

export const noLedger: Ledger = {
  open: async () => ({ env: {}, add: async () => undefined, end: async () => undefined }),
};

/** A sandbox for a throwaway home, and the same without confinement as the control. */
export function setUp(
  envOf: (home: string) => Record<string, string> = () => ({}),
  ledger = noLedger,
) {
  const home = scratchFolder();
  const root = scratchFolder();
  const sandbox = new Sandbox(ledger, { home, env: { PATH: SYSTEM_PATH, ...envOf(home) } });
  const run = (command: string, more: Partial<CommandRequest> = {}) =>
    sandbox.run({ command, root, grants: {}, timeoutMs: 80_000, ...more });
  const control = (command: string) => run(command, { grants: { sandbox: "none" } });
  return { home, root, sandbox, run, control };
}

/** What it takes to run a repository's test command in the sandbox, with no grant. */
export function shellParts(test: string) {
  const logFile = join(scratchFolder(), "log");
  return {
    sandbox: setUp().sandbox,
    settings: () => ({
      commands: { folder: "", setup: null, build: null, test, checks: {} },
      grants: { copy: [], allow_ports: [], env: [], read_only: [], sandbox: "auto" as const },
      searchPath: SYSTEM_PATH,
      timeoutMs: 80_000,
    }),
    record: async () => ({ id: 1, logFile, onProgress() {}, async end() {} }),
  };
}

/** Greets whoever connects, on a loopback port or at a socket path. */
export async function listen(path?: string): Promise<number> {
  const server = createServer((socket) => socket.on("error", () => undefined).end("greeting\n"));
  if (path) server.listen(path);
  else server.listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

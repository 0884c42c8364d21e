import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { messageOf } from "../../host/errors";
import { resolvePaths } from "../../host/paths";
import { isBeneathManagedAgent } from "./managed";
import { createEmptyServer, createServer } from "./server";

async function main(): Promise<void> {
  const paths = resolvePaths();
  const mcp = (await isBeneathManagedAgent(paths)) ? createEmptyServer() : createServer(paths);
  mcp.server.onerror = report;

  // The client has gone. Its collaborations go on in the daemon.
  const leave = () => process.exit();
  mcp.server.onclose = leave;
  process.stdin.once("end", leave);
  process.stdout.on("error", leave);
  await mcp.connect(new StdioServerTransport());
}

function report(error: unknown): void {
  process.stderr.write(`agent-bridge mcp: ${messageOf(error)}\n`);
}

main().catch((error: unknown) => {
  report(error);
  process.exitCode = 1;
});

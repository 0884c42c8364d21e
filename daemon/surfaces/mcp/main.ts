import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { MARKER_VARIABLE } from "../../agents/process-ledger";
import { descendsFrom, listProcesses, withVariable } from "../../agents/process-table";
import { lockHolder } from "../../client/daemon-lock";
import { messageOf } from "../../host/errors";
import { type Paths, resolvePaths } from "../../host/paths";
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

/**
 * Whether an agent that a daemon runs has started this process. Its ancestors are asked too,
 * because some agents pass a server only a few variables.
 */
async function isBeneathManagedAgent(paths: Paths): Promise<boolean> {
  if (process.env[MARKER_VARIABLE]) return true;
  const rows = await listProcesses();
  const ancestors = rows.filter(({ pid }) => descendsFrom(rows, process.pid, pid));
  const daemon = lockHolder(paths);
  if (ancestors.some(({ pid }) => pid === daemon?.pid)) return true;
  return (await withVariable(ancestors, `${MARKER_VARIABLE}=`)).length > 0;
}

function report(error: unknown): void {
  process.stderr.write(`agent-bridge mcp: ${messageOf(error)}\n`);
}

main().catch((error: unknown) => {
  report(error);
  process.exitCode = 1;
});

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .summary("Serve the controls to an MCP client")
    .description(
      "Serve the controls to an MCP client, on standard input and output. The client runs this command; the daemon starts at the first call.",
    )
    .addHelpText("after", "\nExamples:\n  codex mcp add agent-bridge -- agent-bridge mcp")
    .action(async () => {
      // A bundle of its own, so that no other command has to load the MCP library.
      await import(pathToFileURL(join(__dirname, "mcp.js")).href);
    });
}

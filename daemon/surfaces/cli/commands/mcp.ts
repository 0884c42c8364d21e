import { createRequire } from "node:module";
import type { Command } from "commander";

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .summary("Serve the controls to an MCP client")
    .description(
      "Run the MCP server. It uses standard input and output. The client runs this command; the daemon starts at the first call.",
    )
    .addHelpText("after", "\nExamples:\n  codex mcp add agent-bridge -- agent-bridge mcp")
    .action(() => {
      // A bundle of its own, so that no other command has to load the MCP library.
      createRequire(__filename)("./mcp.js");
    });
}

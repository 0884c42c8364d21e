import * as vscode from "vscode";
import type { Paths } from "../../daemon/protocol/paths";
import { VERSION } from "../../daemon/protocol/version";
import { AS_NODE } from "./command-line";

/** The server that the editor's chat is offered. It reaches the daemon that this window uses. */
export function mcpServer(program: string, { stateDir, configFile }: Paths) {
  const env = { ...AS_NODE, AGENT_BRIDGE_STATE: stateDir, AGENT_BRIDGE_CONFIG: configFile };
  const args = [program, "mcp"];
  return new vscode.McpStdioServerDefinition("Agent Bridge", process.execPath, args, env, VERSION);
}

import * as vscode from "vscode";
import type { Paths } from "../../daemon/host/paths";
import { VERSION } from "../../daemon/protocol/version";
import { AS_NODE } from "./command-line";

/** Some forks of the editor lack this API, or all of `lm`. Everything else works there. */
export function offerMcpServer(program: string, paths: Paths): vscode.Disposable[] {
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  const provider = lm?.registerMcpServerDefinitionProvider?.("agentBridge.mcp", {
    provideMcpServerDefinitions: () => [mcpServer(program, paths)],
  });
  return provider ? [provider] : [];
}

/** The server that the editor's chat is offered. It reaches the daemon that this window uses. */
export function mcpServer(program: string, { stateDir, configFile }: Paths) {
  const env = { ...AS_NODE, AGENT_BRIDGE_STATE: stateDir, AGENT_BRIDGE_CONFIG: configFile };
  const args = [program, "mcp"];
  return new vscode.McpStdioServerDefinition("Agent Bridge", process.execPath, args, env, VERSION);
}

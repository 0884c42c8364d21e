import * as vscode from "vscode";
import type { Commands } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { Pages } from "../pages/pages";
import { whileWaiting } from "../prompts";
import { assistWithConfiguration, openConfiguration } from "./configuration";
import { Doctor } from "./doctor";
import { installMcp } from "./install";
import { connectMattermost } from "./mattermost";
import { mcpServer } from "./mcp-server";

export function setupCommands(context: vscode.ExtensionContext, link: DaemonLink): Commands {
  const { configFile } = link.paths;
  const program = context.asAbsolutePath("dist/cli.js");
  const doctor = new Doctor(program);
  const reports = new Pages(context, link, "agentBridge.doctor", () => doctor);
  context.subscriptions.push(
    assistWithConfiguration(configFile, context.asAbsolutePath("dist/config.schema.json")),
    vscode.lm.registerMcpServerDefinitionProvider("agentBridge.mcp", {
      provideMcpServerDefinitions: () => [mcpServer(program, link.paths)],
    }),
  );

  return {
    connectMattermost: () => connectMattermost(link),
    openConfiguration: () => openConfiguration(configFile),
    installMcp: () => installMcp(program),
    async doctor() {
      await whileWaiting("Checking the set-up", () => doctor.checkAgain());
      reports.open("doctor", vscode.ViewColumn.Active).refresh();
    },
  };
}

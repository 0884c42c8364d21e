import * as vscode from "vscode";
import { BridgeError } from "../../daemon/protocol/errors";
import { type SetupReport, setupReportSchema } from "../../daemon/protocol/setup-api";
import type { DaemonLink } from "../daemon/link";
import { type Commands, setContext } from "../ui/commands";
import { pagesOf } from "../ui/pages/page";
import { confirm, tell, whileWaiting } from "../ui/prompts";
import { runCommandLine } from "./command-line";
import { assistWithConfiguration, openConfiguration } from "./configuration";
import { Doctor } from "./doctor";
import { connectMattermost } from "./mattermost";
import { offerMcpServer } from "./mcp-provider";
import { changeReviewHooks } from "./review-hooks";

export function setupCommands(context: vscode.ExtensionContext, link: DaemonLink): Commands {
  const { configFile } = link.paths;
  const program = context.asAbsolutePath("dist/cli.js");
  const doctor = new Doctor(program);
  const reports = pagesOf(context, link, "agentBridge.doctor", () => doctor);
  context.subscriptions.push(
    assistWithConfiguration(configFile, context.asAbsolutePath("dist/config.schema.json")),
    ...offerMcpServer(program, link.paths),
  );

  return {
    connectMattermost: () => connectMattermost(link),
    openConfiguration: () => openConfiguration(configFile),
    installMcp: () => installMcp(program),
    reviewHooks: () => changeReviewHooks(program, link),
    async doctor() {
      await whileWaiting("Checking the set-up", () => doctor.checkAgain());
      await reports.open("doctor");
      reports.bySubject.get("doctor")?.refresh();
    },
  };
}

/** It changes the agents' own settings, so it first shows what it would do. */
async function installMcp(program: string): Promise<void> {
  const install = (...flags: string[]) =>
    whileWaiting("Install MCP", () =>
      runCommandLine(program, ["install", ...flags], setupReportSchema),
    );

  let report = await install("--dry-run");
  const changes = linesOf(report, "added", "updated", "removed");
  if (changes.length > 0) {
    const detail = [
      "This adds or updates:",
      ...changes.map((line) => `• ${line}`),
      "",
      "To undo it, run: agent-bridge uninstall",
    ].join("\n");
    if (!(await confirm("Connect your agents' own chats to Agent Bridge?", detail, "Install")))
      return;
    report = await install();
  }
  if (!report.ok) throw new BridgeError("conflict", linesOf(report, "failed").join("\n"));

  setContext("mcpInstalled", true);
  const clients = report.steps.filter(({ name }) => name.startsWith("mcp "));
  const sentences = [...clients.map(({ detail }) => detail), ...report.notes];
  tell(sentences.join(" "));
}

function linesOf({ steps }: SetupReport, ...outcomes: string[]): string[] {
  return steps
    .filter(({ outcome }) => outcomes.includes(outcome))
    .map(({ name, detail }) => `${name}: ${detail}`);
}

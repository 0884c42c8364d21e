import { BridgeError } from "../../daemon/protocol/errors";
import { type SetupReport, setupReportSchema } from "../../daemon/protocol/setup-api";
import { setContext } from "../commands";
import { confirm, tell, whileWaiting } from "../prompts";
import { runCommandLine } from "./command-line";

/** It changes the agents' own settings, so it first shows what it would do. */
export async function installMcp(program: string): Promise<void> {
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

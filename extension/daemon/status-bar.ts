import * as vscode from "vscode";
import { agentMethods, type AgentStatus } from "../../daemon/protocol/agents-api";
import { tooltip } from "../ui/text";
import type { DaemonLink } from "./link";
import { statusText } from "./status-text";

const ACTIONS = {
  startDaemon: "Start",
  restartDaemon: "Restart",
  stopDaemon: "Stop",
  openConfiguration: "Configuration",
  showLog: "Log",
};
type Action = keyof typeof ACTIONS;

/** One item that says how the daemon stands. Its tooltip holds the daemon's commands. */
export function showStatusBarItem(link: DaemonLink): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Agent Bridge";
  item.command = "workbench.view.extension.agentBridge";
  let agents = new Map<string, AgentStatus>();

  function draw(): void {
    const { icon, note, lines } = statusText(link.standing, [...agents.values()]);
    const title = note ? `Agent Bridge: ${note}` : "Agent Bridge";
    item.text = `$(${icon}) ${title}`;
    item.accessibilityInformation = { label: title };
    item.tooltip = tooltipWith(lines, link.state === "stopped" || link.state === "failed");
    item.backgroundColor =
      link.state === "failed" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  }

  async function readAgents(): Promise<void> {
    const listed = await link.call(agentMethods.list, {});
    agents = new Map(listed.agents.map((agent) => [agent.name, agent]));
    draw();
  }

  draw();
  item.show();
  return vscode.Disposable.from(
    item,
    link.onDidChangeStanding(draw),
    link.onDidChangeState((state) => {
      agents.clear();
      // A lost connection shows as the next state.
      if (state === "connected") readAgents().catch(() => undefined);
    }),
    link.onEvent(({ topic, subject, payload }) => {
      if (topic !== "agent") return;
      if (payload.type === "status") agents.set(subject, payload.status);
      else agents.delete(subject);
      draw();
    }),
  );
}

function tooltipWith(lines: string[], isDown: boolean): vscode.MarkdownString {
  const first: Action[] = isDown ? ["startDaemon"] : ["restartDaemon", "stopDaemon"];
  const actions: Action[] = [...first, "openConfiguration", "showLog"];
  const links = actions.map((name) => `[${ACTIONS[name]}](command:agentBridge.${name})`);
  const markdown = new vscode.MarkdownString()
    .appendText(tooltip(...lines))
    .appendMarkdown(`\n\n${links.join(" · ")}`);
  markdown.isTrusted = { enabledCommands: actions.map((name) => `agentBridge.${name}`) };
  return markdown;
}

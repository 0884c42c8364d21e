import * as vscode from "vscode";
import { agentMethods, type AgentStatus } from "../../daemon/protocol/agents-api";
import type { NeedsWatcher } from "../needs/watcher";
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

/** One item that says what needs the user, or how the daemon stands. Its tooltip holds the daemon's commands. */
export function showStatusBarItem(link: DaemonLink, needs: NeedsWatcher): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Agent Bridge";
  let agents = new Map<string, AgentStatus>();

  function draw(): void {
    const { icon, note, lines, needsUser } = statusText(
      link.standing,
      [...agents.values()],
      needs.current,
    );
    const title = note ? `Agent Bridge: ${note}` : "Agent Bridge";
    item.text = `$(${icon}) ${title}`;
    item.accessibilityInformation = { label: title };
    item.tooltip = tooltipWith(lines, link.state === "stopped" || link.state === "failed");
    item.command = needsUser ? "agentBridge.showNeeds" : "workbench.view.extension.agentBridge";
    const tone = needsUser ? "warning" : link.state === "failed" && "error";
    item.backgroundColor = tone
      ? new vscode.ThemeColor(`statusBarItem.${tone}Background`)
      : undefined;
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
    needs.onDidChange(draw),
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

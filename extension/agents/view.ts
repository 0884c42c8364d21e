import * as vscode from "vscode";
import { agentMethods, type AgentStatus } from "../../daemon/protocol/agents-api";
import { messageOf } from "../../daemon/protocol/errors";
import { agentStanding, drainingState, rateLimitState } from "../../daemon/protocol/wording";
import { setContext } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { icon, row, type RowSpec } from "../rows";
import { notice } from "../text";

type AgentNode = AgentStatus | RowSpec;

const HEALTH_ICONS: Record<AgentStatus["health"], vscode.ThemeIcon> = {
  idle: icon("circle-large-outline"),
  starting: icon("loading~spin"),
  ready: icon("circle-large-filled", "good"),
  restarting: icon("debug-restart", "warning"),
  failed: icon("error", "bad"),
};

/** The Agents tree. */
export class AgentsView implements vscode.TreeDataProvider<AgentNode> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view: vscode.TreeView<AgentNode>;
  private readonly disposables: { dispose(): unknown }[];

  constructor(private readonly link: DaemonLink) {
    this.view = vscode.window.createTreeView("agentBridge.agents", { treeDataProvider: this });
    this.disposables = [
      this.view,
      this.changed,
      link.onDidChangeState(() => this.changed.fire(undefined)),
      link.onEvent(({ topic }) => {
        if (topic === "agent") this.changed.fire(undefined);
      }),
    ];
  }

  getTreeItem(node: AgentNode): vscode.TreeItem {
    return row("health" in node ? agentRow(node) : node);
  }

  async getChildren(node?: AgentNode): Promise<AgentNode[]> {
    if (node) return "health" in node ? detailRows(node) : [];
    const agents = await this.readAgents();
    setContext("agentsLoaded", agents !== undefined);
    return agents ?? [];
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private async readAgents(): Promise<AgentStatus[] | undefined> {
    this.view.message = undefined;
    if (this.link.state !== "connected") return undefined;
    try {
      return (await this.link.call(agentMethods.list, {})).agents;
    } catch (error) {
      this.view.message = notice(`The agents could not be listed: ${messageOf(error)}`);
      return undefined;
    }
  }
}

function agentRow(agent: AgentStatus): RowSpec {
  const runtime = agent.info ? `${agent.info.runtime} ${agent.info.version}` : agent.runtime;
  const hasDetails = detailRows(agent).length > 0;
  return {
    // A new id when details appear, or the row would stay folded as it was without them.
    id: `${agent.name}/${hasDetails ? "details" : "plain"}`,
    label: agent.name,
    description: agentStanding(agent),
    tooltip: [`${agent.name} (${runtime})\n${agentStanding(agent)}`, agent.problem],
    icon: HEALTH_ICONS[agent.health],
    contextValue: "agent",
    children: hasDetails ? "expanded" : undefined,
  };
}

function detailRows({ name, problem, draining, rateLimits }: AgentStatus): RowSpec[] {
  return [
    ...(problem
      ? [{ id: `${name}/problem`, label: problem, icon: icon("warning", "warning") }]
      : []),
    ...draining.map((old) => ({
      id: `${name}/generation/${old.generation}`,
      label: `generation ${old.generation}`,
      description: drainingState(old),
      icon: icon("history"),
    })),
    ...rateLimits.map((limit, index) => ({
      id: `${name}/limit/${index}`,
      label: `${limit.name} limit`,
      description: rateLimitState(limit),
      icon: icon("dashboard"),
    })),
  ];
}

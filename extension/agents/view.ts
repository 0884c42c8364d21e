import type * as vscode from "vscode";
import { agentStanding, drainingState, rateLimitState } from "../../daemon/present/wording";
import { agentMethods, type AgentStatus } from "../../daemon/protocol/agents-api";
import type { DaemonLink } from "../daemon/link";
import { icon, type RowSpec } from "../ui/rows";
import { Tree, type TreeNode } from "../ui/tree";
import { ThreadRows } from "./threads";

const HEALTH_ICONS: Record<AgentStatus["health"], vscode.ThemeIcon> = {
  idle: icon("circle-large-outline"),
  starting: icon("loading~spin"),
  ready: icon("circle-large-filled", "good"),
  restarting: icon("debug-restart", "warning"),
  failed: icon("error", "bad"),
};

/** The Agents tree. An agent's node is its status too, which is what its commands take. */
export function showAgents(link: DaemonLink): Tree {
  const threads = new ThreadRows(link, () => tree.reload());

  async function agentNode(agent: AgentStatus): Promise<TreeNode & AgentStatus> {
    const children = [
      ...detailRows(agent).map((row) => ({ row })),
      ...(await threads.of(agent.name)),
    ];
    return { ...agent, row: agentRow(agent, children.length > 0), load: () => children };
  }

  const tree: Tree = new Tree(
    "agents",
    link,
    async () => Promise.all((await link.call(agentMethods.list, {})).agents.map(agentNode)),
    ({ topic, payload }) => topic === "agent" || (topic === "thread" && payload.type !== "stream"),
  );
  return tree;
}

function agentRow(agent: AgentStatus, hasDetails: boolean): RowSpec {
  const runtime = agent.info ? `${agent.info.runtime} ${agent.info.version}` : agent.runtime;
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

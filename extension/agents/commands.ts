import * as vscode from "vscode";
import { messageOf } from "../../daemon/host/errors";
import { agentMethods, type AgentStatus } from "../../daemon/protocol/agents-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { agentStanding } from "../../daemon/present/wording";
import type { Commands } from "../ui/commands";
import type { Caller } from "../daemon/link";
import { showPicker, whileBusy } from "../ui/prompts";
import { label } from "../ui/text";

const CONFIRMATION_MS = 5000;

export function agentCommands(daemon: Caller): Commands {
  async function listAgents(): Promise<AgentStatus[]> {
    const { agents } = await daemon.call(agentMethods.list, {});
    if (agents.length > 0) return agents;
    throw new BridgeError("not_found", "There is no agent to reload: none was found.");
  }

  /** One agent's rejected candidate does not hold back the others. */
  async function reload(agents: AgentStatus[]): Promise<void> {
    const reloaded: string[] = [];
    const failures: string[] = [];
    const reloadOne = async ({ name }: AgentStatus) => {
      try {
        const { generation } = await daemon.call(agentMethods.reload, { agent: name });
        reloaded.push(`${name} (generation ${generation})`);
      } catch (error) {
        failures.push(`${name}: ${messageOf(error)}`);
      }
    };
    await whileBusy("agents", () => Promise.all(agents.map(reloadOne)));
    if (reloaded.length > 0) {
      vscode.window.setStatusBarMessage(label(`Reloaded ${reloaded.join(", ")}`), CONFIRMATION_MS);
    }
    if (failures.length > 0) throw new BridgeError("agent_unavailable", failures.join("\n"));
  }

  return {
    async reloadWorker(clicked?: AgentStatus) {
      const agent = clicked ?? (await pickAgent(await listAgents()));
      if (agent) await reload([agent]);
    },
    reloadAll: async () => reload(await listAgents()),
  };
}

async function pickAgent(agents: AgentStatus[]): Promise<AgentStatus | undefined> {
  const choices = agents.map((agent) => ({
    label: label(agent.name),
    description: agentStanding(agent),
    agent,
  }));
  const options = { title: "Reload Worker", placeHolder: "Running turns are not interrupted." };
  return (await showPicker(choices, options))?.agent;
}

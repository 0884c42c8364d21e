import type { Command } from "commander";
import { agentMethods } from "../../../protocol/agents-api";
import { addCommand, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { agentLines } from "../render/status";

export function addAgentCommands(program: Command): void {
  addCommand(
    program,
    "reload",
    "Swap an agent's worker for a new one. Running turns finish on the old one, and if the new one fails to start, the old one stays.",
    ["reload codex"],
  )
    .argument("<agent>", "a name from `agent-bridge status`")
    .action(async (agent: string, options: JsonOption) => {
      const status = await callDaemon(agentMethods.reload, { agent });
      outputFor(options).report(status, agentLines(status));
    });
}

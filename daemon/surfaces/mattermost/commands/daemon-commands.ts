import { diskInWords } from "../../../present/upkeep-wording";
import { agentStanding, counted, drainingState } from "../../../present/wording";
import type { AgentStatus } from "../../../protocol/agents-api";
import type { CommandContext } from "../context";
import { paragraphs } from "../text/format";
import type { ChatCommand } from "./command";
import { agentNamed, required } from "./options";
import { settingsLine } from "./thread-commands";

export function daemonCommands(context: CommandContext): ChatCommand[] {
  const { agents, account, diskUse, talk, guidance, status } = context;
  return [
    {
      name: "status",
      usage: "",
      summary: "Show this thread, the agents, disk use and any problems.",
      repeatable: true,
      async run(request) {
        const thread = talk.conversation(request);
        const queue =
          thread && `It is ${thread.state}, with ${counted(thread.queuedTurns, "turn")} waiting.`;
        const problems = status()?.problems.map(({ text }) => `- :warning: ${text}`);
        return paragraphs(
          thread && `${settingsLine(thread)} ${queue ?? ""}`,
          await guidance.standingIn(request.place?.rootId),
          `Agents on ${account.host}:`,
          agents.status().map(agentLine).join("\n") || "None was found.",
          `Disk: ${diskInWords(await diskUse())}`,
          problems?.join("\n"),
        );
      },
    },
    {
      name: "reload",
      usage: "AGENT",
      summary: "Restart an agent with its latest settings, without interrupting running turns.",
      async run({ args }) {
        const names = agents.names();
        const name = agentNamed(names, required(args, `!reload ${names[0] ?? "codex"}`));
        return paragraphs("Reloaded.", agentLine(await agents.reload(name)));
      },
    },
  ];
}

function agentLine(agent: AgentStatus): string {
  const draining = agent.draining.map(
    (old) => `generation ${old.generation} ${drainingState(old)}`,
  );
  const facts = [agentStanding(agent), ...draining, agent.problem].filter(Boolean);
  return `- **${agent.name}**: ${facts.join(" · ")}`;
}

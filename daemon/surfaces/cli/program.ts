import { Command } from "commander";
import { VERSION } from "../../protocol/version";
import { addAskCommand } from "./commands/ask";
import { addCodingCommands } from "./commands/coding";
import { addAgentCommands, addDaemonCommands } from "./commands/daemon";
import { addDemoCommand } from "./commands/demo";
import { addFindingsCommands } from "./commands/findings";
import { addHookCommands } from "./commands/hook";
import { addInspectCommands } from "./commands/inspect";
import { addListCommand } from "./commands/list";
import { addMattermostCommands } from "./commands/mattermost";
import { addMcpCommand } from "./commands/mcp";
import { addRoutineCommands } from "./commands/routines";
import { addRunCommands } from "./commands/run";
import { addSetupCommands } from "./commands/setup";
import { addSteerCommands } from "./commands/steer";
import { addUpkeepCommands } from "./commands/upkeep";
import { addVerifyCommand } from "./commands/verify";
import { addThreadCommands } from "./commands/threads";
import { resolveRepositoryNames } from "./options";

const EXAMPLES = `
Examples:
  agent-bridge demo
  agent-bridge new --goal "Compare SQLite and Postgres for our job queue" --watch
  agent-bridge new --help`;

// Every command is declared at each start, so one that needs heavy modules imports them when it runs.

/** `current` names the command that was reached, for pointing at its help. */
export function createProgram(): { program: Command; current: () => string } {
  let current = "agent-bridge";
  const program = new Command("agent-bridge")
    .description("Two agents work on one report, code change or review until both approve it.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .configureHelp({
      subcommandTerm: (command) =>
        `${command.name()} ${command.usage().replace(/^\[options\] ?/, "")}`,
    })
    .addHelpText("after", EXAMPLES)
    .hook("preAction", (_, command) => resolveRepositoryNames(command))
    .hook("preSubcommand", (_, command) => {
      current = `agent-bridge ${command.name()}`;
    });

  addRunCommands(program.commandsGroup("Run a collaboration:"));
  addDemoCommand(program);
  addListCommand(program.commandsGroup("Inspect a run:"));
  addInspectCommands(program);
  addFindingsCommands(program);
  addVerifyCommand(program);
  addSteerCommands(program.commandsGroup("Steer a run:"));
  addCodingCommands(program.commandsGroup("Take a run's code:"));
  addAskCommand(program.commandsGroup("Talk to one agent:"));
  addThreadCommands(program);
  addRoutineCommands(program.commandsGroup("On a schedule:"));
  addUpkeepCommands(program.commandsGroup("Disk space and backups:"));
  addAgentCommands(program.commandsGroup("Agents:"));
  addDaemonCommands(program.commandsGroup("The daemon:"));
  addMattermostCommands(program);
  addSetupCommands(program.commandsGroup("Set up:"));
  addHookCommands(program);
  addMcpCommand(program);
  program.commandsGroup("Help:").helpCommand(true);

  return { program, current: () => current };
}

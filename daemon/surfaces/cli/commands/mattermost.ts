import type { Command } from "commander";
import { mattermostMethods } from "../../../protocol/mattermost-api";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { mattermostLines } from "../render/status";

export function addMattermostCommands(program: Command): void {
  const mattermost = program
    .command("mattermost")
    .description("Connect to Mattermost, and register its slash commands");

  addCommand(
    mattermost,
    "reconnect",
    "Read the configuration and the token again, and connect. It exits 0 only if that works.",
    ["mattermost reconnect"],
  ).action(async (options: JsonOption) => {
    const status = await callDaemon(mattermostMethods.reconnect, {});
    outputFor(options).report(status, mattermostLines(status));
    if (status.state !== "connected" && status.state !== "standby") process.exitCode = EXIT.failure;
  });

  addCommand(
    mattermost,
    "register-commands",
    "Register /bridge and /reload. It needs a team admin's token in MATTERMOST_ADMIN_TOKEN, which is not stored.",
    ["mattermost register-commands", "mattermost register-commands --team engineering"],
  )
    .option("--team <name>", "only this team, instead of all that the bot is in")
    .action(async (options: JsonOption & { team?: string }) => {
      const token = process.env.MATTERMOST_ADMIN_TOKEN;
      // A daemon that this command starts would otherwise keep it.
      delete process.env.MATTERMOST_ADMIN_TOKEN;
      const result = await callDaemon(mattermostMethods.registerCommands, {
        team: options.team,
        token,
      });
      const lines = result.commands.map(
        ({ team, trigger }) => `Registered /${trigger} in ${team}.`,
      );
      outputFor(options).report(result, lines);
    });
}

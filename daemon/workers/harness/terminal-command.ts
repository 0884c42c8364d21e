import which from "which";
import type { TerminalCommand } from "../../protocol/stored-session";
import type { WorkerSettings } from "../../protocol/worker";

/** The very program that the worker runs, with its `homeVariable`, whatever the user's shell has. */
export function terminalCommand(
  settings: WorkerSettings,
  homeVariable: string,
  args: string[],
  env: Record<string, string> = {},
): TerminalCommand {
  return {
    program: which.sync(settings.command, { nothrow: true }) ?? settings.command,
    args: [...settings.args, ...args],
    env: { [homeVariable]: process.env[homeVariable] ?? null, ...env },
  };
}

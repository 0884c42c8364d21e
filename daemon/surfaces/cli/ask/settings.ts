import { homedir } from "node:os";
import type { Command } from "commander";
import { resolveUserPath } from "../../../host/paths";

export interface SettingOptions {
  agent?: string;
  model?: string;
  cwd?: string;
}

/** The options that a thread keeps. */
export function addSettingOptions(command: Command): Command {
  return command
    .option("--agent <agent>", "the thread's agent; a new one is given the conversation so far")
    .option("--model <model>", "the thread's model, or `default` for the agent's own")
    .option("--cwd <dir>", "the thread's directory, inside the agent's workdir or roots");
}

export function settingsFrom({ agent, model, cwd }: SettingOptions) {
  return {
    agent,
    model: model === "default" ? null : model,
    cwd: cwd === undefined ? undefined : absolutePath(cwd),
  };
}

export function absolutePath(typed: string): string {
  return resolveUserPath(typed, homedir(), process.cwd());
}

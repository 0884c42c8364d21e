import { mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { repositoryNamed } from "../config/repository-names";
import type { AgentConfig } from "../config/schema";
import { lowerAccess } from "../host/access";
import { messageOf } from "../host/errors";
import { newId } from "../host/ids";
import { isInsideAny, realPathIfAny } from "../host/locations";
import type { ThreadAccess } from "../protocol/conversation";
import { BridgeError, invalidInput } from "../protocol/errors";
import { resolveUserPath } from "../host/paths";
import { checkoutAt } from "./checkouts";
import type { Context } from "./context";
import type { ThreadRecord } from "./records";

export interface Settings {
  agent?: string;
  model?: string | null;
  cwd?: string;
}

/** The thread as it would stand with these settings. Nothing is stored. */
export function withSettings(context: Context, name: string, settings: Settings): ThreadRecord {
  const stored = context.records.threads.find({ name });
  const agent = context.agents.settings(settings.agent ?? stored?.agent ?? firstAgent(context));
  const now = context.clock.now();
  const thread: ThreadRecord = stored ?? {
    name,
    id: newId(),
    agent: agent.name,
    model: null,
    cwd: workdirOf(agent),
    cwdChosen: false,
    checkout: null,
    access: null,
    chapter: 1,
    session: null,
    grants: [],
    holds: [],
    createdAt: now,
    updatedAt: now,
  };
  const named = settings.cwd && repositoryNamed(context.config.current(), settings.cwd);
  const cwd = chooseDirectory(thread, agent, named ?? settings.cwd);
  // A runtime cannot be kept from the folder that it works in.
  if (isInsideAny(cwd, context.protectedPaths)) {
    const message = `${cwd} holds Agent Bridge's own files. Name another directory.`;
    throw new BridgeError("unauthorized", message);
  }
  // One agent's model means nothing to another.
  const keptModel = thread.agent === agent.name ? thread.model : null;
  return {
    ...thread,
    agent: agent.name,
    model: settings.model === undefined ? keptModel : settings.model,
    cwd,
    cwdChosen: thread.cwdChosen || settings.cwd !== undefined,
    updatedAt: now,
  };
}

function firstAgent({ agents, config }: Context): string {
  const [first] = agents.names();
  if (first !== undefined) return first;
  throw new BridgeError(
    "agent_unavailable",
    `No agent was found. Install Codex, Claude Code or Pi, or name one in ${config.path}.`,
  );
}

function chooseDirectory(thread: ThreadRecord, agent: AgentConfig, requested?: string): string {
  const checkout = checkoutAt(thread, requested ?? thread.cwd);
  if (checkout) {
    allowedDirectory(agent, checkout.source);
    return checkout.cwd;
  }
  if (requested !== undefined) {
    const base = thread.agent === agent.name || thread.cwdChosen ? thread.cwd : workdirOf(agent);
    return allowedDirectory(agent, resolveUserPath(requested, homedir(), base));
  }
  // Work meant for a directory that the user named never moves elsewhere by itself.
  if (thread.cwdChosen) return allowedDirectory(agent, thread.cwd);
  const kept = realPathIfAny(thread.cwd);
  return kept !== undefined && isAllowed(agent, kept) ? kept : workdirOf(agent);
}

function workdirOf(agent: AgentConfig): string {
  try {
    mkdirSync(agent.workdir, { recursive: true });
  } catch (error) {
    const fix = `Correct agents.${agent.name}.workdir in the configuration.`;
    throw new BridgeError("bad_config", `${messageOf(error)}. ${fix}`);
  }
  return allowedDirectory(agent, agent.workdir);
}

function isAllowed(agent: AgentConfig, real: string): boolean {
  return isInsideAny(real, [agent.workdir, ...agent.roots]);
}

/** The directory's real path, if the agent may work there. */
export function allowedDirectory(agent: AgentConfig, directory: string): string {
  const real = realPathIfAny(directory);
  if (real === undefined || !statSync(real).isDirectory()) {
    throw invalidInput(
      `There is no directory ${directory}. Create it, or name another for this thread.`,
    );
  }
  if (isAllowed(agent, real)) return real;
  throw new BridgeError(
    "unauthorized",
    `${agent.name} may not work in ${real}. Name a directory inside ` +
      `${[agent.workdir, ...agent.roots].join(" or ")}, or add this one to ` +
      `agents.${agent.name}.roots in the configuration and run \`agent-bridge reload ${agent.name}\`. ` +
      "Only the agents that are listed there are used, so list your others too.",
  );
}

export function allowedAccess(agent: AgentConfig, requested = agent.access): ThreadAccess {
  if (lowerAccess(requested, agent.access) === requested) return requested;
  throw new BridgeError(
    "unauthorized",
    `${agent.name} has ${agent.access} access, which a request can lower but not raise to ` +
      `${requested}. Set agents.${agent.name}.access in the configuration and run ` +
      `\`agent-bridge reload ${agent.name}\`.`,
  );
}

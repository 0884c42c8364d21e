import which from "which";
import { agentEnvironment } from "../../agents/environment";
import { lockHolder } from "../../client/daemon-lock";
import { isNewer } from "../../client/installation";
import { ensureDaemon } from "../../client/launcher";
import { ConfigFile } from "../../config/config-file";
import { applyEnvFile } from "../../config/env-file";
import { messageOf } from "../../host/errors";
import type { Environment, Paths } from "../../host/paths";
import { wasStoppedDeliberately } from "../../host/state-folder";
import { daemonMethods } from "../../protocol/daemon-api";
import { BridgeError, type ErrorCode } from "../../protocol/errors";
import { type Check, type Diagnosis, setupMethods } from "../../protocol/setup-api";
import { VERSION } from "../../protocol/version";
import { failed, type Finding, ok, RESTART, skipped, warning } from "./check";
import { checkConfig, checkGit, checkNode } from "./host";
import { missingAgentFix, noAgent } from "./in-daemon";
import { checkInstallation } from "./installation";
import { checkStateFolder } from "./state-folder";

const START_FIXES: Partial<Record<ErrorCode, string>> = {
  bad_config: "Correct the config, then run `agent-bridge start`.",
  bad_state_folder: "Repair the state folder as said, then run `agent-bridge start`.",
};

/** Asks the daemon. Without one, checks from here what can be checked from here. */
export async function diagnose(paths: Paths, env: Environment): Promise<Diagnosis> {
  let daemon: Finding;
  try {
    // Starting it would undo the stop: chat and routines would run again.
    const isStopped = wasStoppedDeliberately(paths) && !lockHolder(paths);
    if (!isStopped) return summary("daemon", await askDaemon(paths, env));
    daemon = warning("You have stopped it.", "Run `agent-bridge start`.");
  } catch (error) {
    const fix = error instanceof BridgeError ? START_FIXES[error.code] : undefined;
    daemon = failed(messageOf(error), fix ?? `See \`agent-bridge logs\`. Run ${RESTART}.`);
  }
  return summary("command", [{ name: "daemon", ...daemon }, ...(await withoutDaemon(paths, env))]);
}

function summary(seenBy: Diagnosis["seenBy"], checks: Check[]): Diagnosis {
  return { ok: checks.every(({ status }) => status !== "failed"), seenBy, checks };
}

async function askDaemon(paths: Paths, env: Environment): Promise<Check[]> {
  const client = await ensureDaemon(paths, env);
  try {
    const { pid, version } = await client.call(daemonMethods.status, {});
    const { checks } = await client.call(setupMethods.doctor, {});
    const detail = `Version ${version} is running (pid ${pid}).`;
    const daemon = isNewer(VERSION, version)
      ? warning(`${detail} This command is ${VERSION}.`, `Run ${RESTART}.`)
      : ok(detail);
    return [{ name: "daemon", ...daemon }, ...checks];
  } finally {
    client.close();
  }
}

async function withoutDaemon(paths: Paths, env: Environment): Promise<Check[]> {
  const unchecked = (name: string) => ({ name, ...skipped("Only a running daemon can tell.") });
  const [host, agents, installation] = await Promise.all([
    Promise.all([checkNode(), checkStateFolder(paths), checkConfig(paths, env), checkGit()]),
    findAgents(paths, env).catch(() => [
      { name: "agents", ...skipped("The config is unreadable.") },
    ]),
    Promise.all(checkInstallation(paths, env)),
  ]);
  return [
    ...host,
    ...agents,
    ...installation,
    ...["storage", "sandbox", "mattermost"].map(unchecked),
  ];
}

async function findAgents(paths: Paths, starterEnv: Environment): Promise<Check[]> {
  const env = { ...starterEnv };
  applyEnvFile(paths, env);
  const { agents } = new ConfigFile(paths, env).current();
  if (agents.length === 0) return [await noAgent(paths, env)];

  return agents.map((agent) => {
    const { PATH } = agentEnvironment(agent, env, paths.home);
    const program = which.sync(agent.command, { path: PATH, nothrow: true });
    const finding = program
      ? skipped(`Found at ${program}. Only a running daemon can tell whether it is logged in.`)
      : failed(`"${agent.command}" was not found.`, missingAgentFix(agent.name, paths));
    return { name: `agent ${agent.name}`, ...finding };
  });
}

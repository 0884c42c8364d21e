import { setTimeout as delay } from "node:timers/promises";
import type { Agents } from "../../agents/agents";
import { messageOf } from "../../host/errors";
import type { Sandbox } from "../../repository/sandbox/sandbox";
import type { ConfigSource } from "../../config/schema";
import { redact, secretValues } from "../../host/secrets";
import type { MattermostStatus } from "../../protocol/mattermost-api";
import type { Environment, Paths } from "../../host/paths";
import type { Check } from "../../protocol/setup-api";
import { mattermostStanding } from "../../present/wording";
import type { Login } from "../../protocol/worker";
import { toolsThatFail } from "../../repository/sandbox/probe";
import type { Store } from "../../store/store";
import { check, failed, type Finding, ok, RESTART, skipped, warning } from "./check";
import { checkConfig, checkGit, checkNode, checkStorage } from "./host";
import { checkInstallation } from "./installation";
import { checkStateFolder } from "./state-folder";

const CONNECT_WAIT_MS = 15_000;
const TOOLS_WAIT_MS = 60_000;
const POLL_MS = 100;
const RECONNECT = "`agent-bridge mattermost reconnect`";
const LOGINS: Record<Login, string> = {
  subscription: ", on a subscription",
  api_key: ", on an API key",
  provider: ", on its provider's own credentials",
};

export interface Patient {
  paths: Paths;
  env: Environment;
  config: ConfigSource;
  store: Store;
  agents: Agents;
  sandbox: Sandbox;
  mattermostStatus: () => MattermostStatus | null;
  startedAt: number;
}

export async function examine(daemon: Patient): Promise<Check[]> {
  const { paths, env, config, agents } = daemon;
  const sandboxFix = "Install or allow the sandbox as said. Reports work without it.";
  const checks = await Promise.all([
    checkNode(),
    checkStorage(paths, daemon.store.engine),
    checkStateFolder(paths),
    checkConfig(paths, env, daemon.startedAt),
    checkGit(),
    check("sandbox", sandboxFix, () => sandbox(daemon)),
    ...agents.names().map((name) => checkAgent(name, daemon)),
    ...(agents.names().length === 0 ? [noAgent(paths, env)] : []),
    ...checkInstallation(paths, env),
    check("mattermost", `Run ${RECONNECT}.`, () => mattermost(daemon)),
  ]);
  // People paste this output into bug reports, and it quotes other programs.
  const secrets = [env, ...config.current().agents.map((agent) => agent.env)].flatMap(secretValues);
  return checks.map((found) => ({ ...found, detail: redact(found.detail, secrets) }));
}

export function noAgent({ configFile, envFile }: Paths, env: Environment): Promise<Check> {
  const fix = `Install Codex, Claude Code or Pi. If you have one, give its command in ${configFile}, or add its folder to PATH in ${envFile}.`;
  return Promise.resolve({
    name: "agents",
    ...failed(`No agent is on the PATH: ${env.PATH ?? ""}`, fix),
  });
}

export function missingAgentFix(name: string, { configFile }: Paths): string {
  return `Install or update it, or set agents.${name}.command in ${configFile} to its full path.`;
}

async function checkAgent(agent: string, { agents, paths }: Patient): Promise<Check> {
  const name = `agent ${agent}`;
  try {
    const { runtime, version, login } = await agents.check(agent);
    return { name, ...ok(`${runtime} ${version}, logged in${login ? LOGINS[login] : ""}`) };
  } catch (error) {
    const info = agents.status().find((status) => status.name === agent)?.info;
    if (!info) return { name, ...failed(messageOf(error), missingAgentFix(agent, paths)) };
    const fix = `Log in to it. If you use an API key, put that in ${paths.envFile} and run ${RESTART}.`;
    return { name, ...failed(`${info.runtime} ${info.version}: ${messageOf(error)}`, fix) };
  }
}

async function sandbox(daemon: Patient): Promise<Finding> {
  if (process.platform === "win32") return skipped("Coding mode needs Linux, macOS or WSL.");
  const proved = `${await daemon.sandbox.check()} denies a write, a read and a connection.`;
  const failures = await toolsThatFail(daemon.env, (command, root) =>
    daemon.sandbox.run({ command, root, grants: {}, timeoutMs: TOOLS_WAIT_MS }),
  );
  if (failures.length === 0) return ok(proved);
  const fix = "If a repository needs one of them, add the folders that it reads to its read_only.";
  return warning([proved, "These do not start inside it:", ...failures].join("\n"), fix);
}

async function mattermost({ mattermostStatus, config, paths }: Patient): Promise<Finding> {
  // This very command may have started the daemon.
  const deadline = AbortSignal.timeout(CONNECT_WAIT_MS);
  while (mattermostStatus()?.state === "connecting" && !deadline.aborted) await delay(POLL_MS);

  const status = mattermostStatus();
  if (!status && !config.current().mattermost) return skipped("Not configured.");
  if (!status) return warning("It was configured after the daemon started.", `Run ${RECONNECT}.`);

  const standing = `${status.url}: ${mattermostStanding(status)}.`;
  const problems = status.problems.map(({ text }) => text);
  const detail = [standing, status.reason, ...problems].filter(Boolean).join("\n");
  switch (status.state) {
    case "connected":
      return problems.length === 0
        ? ok(detail)
        : warning(detail, `Do as said, then run ${RECONNECT}.`);
    case "standby":
      return warning(detail, "Stop the other daemon, or give this one a bot of its own.");
    case "refused":
      return failed(
        detail,
        `Correct MATTERMOST_TOKEN in ${paths.envFile} or the url in ${paths.configFile}, then run ${RECONNECT}.`,
      );
    default:
      return failed(detail, `See that this machine reaches ${status.url}, then run ${RECONNECT}.`);
  }
}

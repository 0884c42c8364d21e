import { mayAsk, mayReachOut } from "../../host/access";
import type { SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import type { SessionRequest } from "../harness/hidden-paths";
import { refuseFolderAroundSecrets } from "../harness/session-reach";
import { isOlder } from "../harness/version";
import type { AppServer } from "./app-server";
import {
  approvalPolicy,
  commandVariables,
  lacksShellAndPatch,
  profileFor,
  READ_PROFILE,
  sandboxConfig,
} from "./permissions";
import { relayedProxies } from "./proxy-relay";
import { withLimitsInWords } from "./schema-limits";
import type { UserConfig } from "./wire";

const TOOL_NAMESPACE = "bridge";
/** Codex cuts a tool's result past this, counting four bytes as a token. */
const TOOL_OUTPUT_TOKENS = 400_000;

/** Before this, a write to a folder that is shown only in parts seems to work, and is lost. */
export const SPLITS_A_FOLDER_SINCE = "0.177.3";

/** A sub-agent could work on after the turn has ended. */
export const NO_SUB_AGENTS = {
  "features.multi_agent": false,
  "features.multi_agent_v2": false,
  "agents.enabled": false,
};

/** Each of these can act outside the sandbox. */
const OUTSIDE_FEATURES = ["apps", "plugins", "hooks", "browser_use", "computer_use"];
const LOCAL_FEATURES = ["shell_tool", "view_image", "sleep_tool", "memories", "tool_suggest"];

type Config = Record<string, unknown>;

/** What thread/start and thread/resume take. Codex forgets most of it, so it is sent each time. */
export async function threadSettings(
  server: AppServer,
  settings: WorkerSettings,
  request: SessionRequest,
  platform = process.platform,
) {
  const { session } = request;
  const confined = session.access === "confined";
  const userConfig = server.request("config/read", {}).then(({ config }) => config);
  const [user, bounds] = await Promise.all([
    userConfig,
    confined
      ? userConfig.then((config) => confinement(server, config, session.cwd))
      : sandbox(server, settings, request, platform),
  ]);
  const effort = session.effort ?? settings.effort ?? user.model_reasoning_effort;
  return {
    cwd: session.cwd,
    model: session.model ?? settings.model ?? user.model,
    modelProvider: settings.provider ?? user.model_provider,
    approvalPolicy: approvalPolicy(session, platform),
    approvalsReviewer: "user",
    // Loading a thread with write access would make Codex record the folder as trusted in the
    // user's config, and run the folder's own MCP servers. So it is granted turn by turn.
    ...(confined ? { sandbox: "read-only" } : { permissions: READ_PROFILE }),
    config: {
      ...(effort && { model_reasoning_effort: effort }),
      web_search: session.web ? "live" : "disabled",
      "features.goals": request.goal !== undefined,
      ...NO_SUB_AGENTS,
      "tools.update_plan.enabled": !confined,
      ...(session.tools.length > 0 && wholeToolResults()),
      ...bounds,
    },
  };
}

/** What only a new thread takes. */
export function newThreadSettings({ instructions, tools }: SessionSpec) {
  const namespace = {
    type: "namespace",
    name: TOOL_NAMESPACE,
    description: "The tools of Agent Bridge.",
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: "function",
      name,
      description,
      inputSchema: withLimitsInWords(inputSchema),
    })),
  };
  return { developerInstructions: instructions, dynamicTools: tools.length ? [namespace] : [] };
}

export function turnSettings(session: SessionSpec, platform = process.platform) {
  // With no environment, apply_patch fails before it reads anything. It cannot be unlisted.
  if (lacksShellAndPatch(session, platform)) return { environments: [] };
  return { permissions: profileFor(session) };
}

/** Called from a code-mode script, a tool would have its result cut at 40,000 bytes. */
function wholeToolResults(): Config {
  return {
    "features.code_mode": { direct_only_tool_namespaces: [TOOL_NAMESPACE] },
    tool_output_token_limit: TOOL_OUTPUT_TOKENS,
  };
}

async function confinement(server: AppServer, user: UserConfig, cwd: string): Promise<Config> {
  // Each skill is named, because `$name` in a prompt loads even one that is not listed.
  const { data } = await server.request("skills/list", { cwds: [cwd], forceReload: true });
  const skills = data.flatMap((folder) => folder.skills);
  return {
    ...nothingOutsideTheSandbox(Object.keys(user.mcp_servers ?? {})),
    ...featuresOff(LOCAL_FEATURES),
    "skills.config": skills.map(({ path }) => ({ path, enabled: false })),
    "skills.include_instructions": false,
    projects: { [cwd]: { trust_level: "untrusted" } },
    project_doc_max_bytes: 0,
  };
}

async function sandbox(
  server: AppServer,
  settings: WorkerSettings,
  request: SessionRequest,
  platform: NodeJS.Platform,
): Promise<Config> {
  const { config } = await server.request("config/read", { cwd: request.session.cwd });
  const { session } = request;
  if (isOlder(server.version, SPLITS_A_FOLDER_SINCE))
    refuseFolderAroundSecrets(settings, request, "update Codex");
  const set = {
    ...commandVariables(settings, session, providerKey(config, settings)),
    ...(mayAsk(session) && (await relayedProxies())),
  };
  const toolPaths = [...(settings.toolPaths ?? []), ...server.installation];
  return {
    default_permissions: READ_PROFILE,
    ...sandboxConfig({ ...settings, toolPaths }, request, platform),
    shell_environment_policy: { set },
    ...(!mayReachOut(session) && nothingOutsideTheSandbox(Object.keys(config.mcp_servers ?? {}))),
  };
}

export function nothingOutsideTheSandbox(servers: string[]): Config {
  return {
    ...featuresOff([...OUTSIDE_FEATURES, "image_generation"]),
    mcp_servers: Object.fromEntries(servers.map((name) => [name, { enabled: false }])),
    notify: [],
  };
}

function featuresOff(names: string[]): Config {
  return Object.fromEntries(names.map((name) => [`features.${name}`, false]));
}

/** The variable that holds the key of a custom provider. */
export function providerKey(user: UserConfig, settings: WorkerSettings): string | undefined {
  const provider = settings.provider ?? user.model_provider ?? "";
  return user.model_providers?.[provider]?.env_key ?? undefined;
}

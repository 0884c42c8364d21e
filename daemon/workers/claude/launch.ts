import { mayAsk, mayReachOut } from "../../host/access";
import type { Environment } from "../../host/paths";
import { realPath } from "../../host/locations";
import type { SessionSpec, ToolSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { hiddenPaths, type SessionRequest } from "../harness/hidden-paths";
import { refuseLinkedInstructions } from "../harness/linked-instructions";
import { reachOf } from "../harness/session-reach";
import { toolsToAskFor } from "./commands";
import { loginEnvironment } from "./login";
import { TOOL_SERVER } from "./tool-server";
import { keptUserSettings } from "./user-settings";

const STREAMING = [
  ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
  ...["--include-partial-messages", "--thinking-display", "summarized"],
];

const SWITCHES = {
  // A job that ends in the background would start a turn that nobody asked for.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // With this, a plan comes whole, through TodoWrite.
  CLAUDE_CODE_ENABLE_TASKS: "0",
};

const WEB = ["WebSearch", "WebFetch"];
const READING = ["Read", "Glob", "Grep"];
const SHELLS = ["Bash", "PowerShell"];
const EDITING = ["Edit", "Write", "NotebookEdit"];
const INSTRUCTIONS = ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"];

/** Leaves out whatever can work on after a turn: sub-agents, schedules and monitors. */
function offeredTools(session: SessionSpec): string[] {
  const { access } = session;
  const web = session.web ? WEB : [];
  if (access === "confined") return web;
  if (access === "read-only") return [...READING, ...web];
  return [
    ...[...READING, ...EDITING, "Skill", "TodoWrite", ...web],
    // No sandbox holds a command, so there is a shell only where someone can vouch for it.
    ...(access === "full" || mayAsk(session) ? SHELLS : []),
    ...(mayAsk(session) ? ["AskUserQuestion"] : []),
  ];
}

/** Claude Code reads its workspace unasked. Whatever else is not named here, the gatekeeper decides. */
function permissionArgs({ access }: SessionSpec): string[] {
  const allowed = ["WebSearch", ...(access === "ask" ? [] : ["Skill"]), `mcp__${TOOL_SERVER}`];
  return [
    `--allowedTools=${allowed.join(",")}`,
    "--permission-mode=manual",
    "--permission-prompt-tool=stdio",
  ];
}

/** All that is fixed when a process starts. A turn that needs anything else needs a new one. */
export interface Launch {
  cwd: string;
  args: string[];
  env: Environment;
  /** For `--settings`. */
  settings: object;
  initialize: object;
  tools: ToolSpec[];
}

export async function launchFor(worker: WorkerSettings, request: SessionRequest): Promise<Launch> {
  const { session } = request;
  const { model = worker.model, effort = worker.effort } = session;
  const sources =
    session.access === "confined" ? await isolation() : customization(worker, request);
  // Claude Code exits on a schema that names the 2020-12 draft.
  const jsonSchema = request.resultSchema && { ...request.resultSchema, $schema: undefined };

  return {
    cwd: session.cwd,
    args: [
      ...worker.args,
      ...STREAMING,
      ...sources.args,
      `--tools=${offeredTools(session).join(",")}`,
      ...permissionArgs(session),
      ...(model ? [`--model=${model}`] : []),
      ...(effort ? [`--effort=${effort}`] : []),
    ],
    env: { ...loginEnvironment(worker), ...sources.env, ...SWITCHES },
    settings: sources.settings,
    initialize: {
      sdkMcpServers: session.tools.length > 0 ? [TOOL_SERVER] : [],
      appendSystemPrompt: session.instructions,
      jsonSchema,
    },
    tools: session.tools,
  };
}

type Sources = Pick<Launch, "args" | "env" | "settings">;

async function isolation(): Promise<Sources> {
  const args = ["--restricted", "--strict-mcp-config", "--disable-slash-commands"];
  return { args, ...(await keptUserSettings()) };
}

function customization(worker: WorkerSettings, request: SessionRequest): Sources {
  const { session } = request;
  const { access, cwd } = session;
  const deny = hiddenPaths(worker.protectedPaths, request).flatMap(denyRules);
  if (access === "full") return { args: [], env: {}, settings: { permissions: { deny } } };

  // In a folder around the user's credentials, even what seems a plain read must be looked at.
  const holdsSecrets = reachOf([], request).withheldIn(realPath(cwd)).length > 0;
  // So must every command: `grep -R` and `cat *` follow links, and `git config` prints logins.
  const ask = [
    ...SHELLS,
    ...(holdsSecrets ? [...READING, ...EDITING] : []),
    ...toolsToAskFor(request),
  ];
  const settings = {
    permissions: { deny, ask },
    ...(!mayReachOut(session) && { disableAllHooks: true }),
  };

  // Run this way, Claude Code trusts any folder: its settings could run hooks and allow commands
  // without asking. So of the project, only CLAUDE.md is loaded, by way of an added directory.
  refuseLinkedInstructions(worker, request, [cwd], INSTRUCTIONS);
  const args = ["--setting-sources=user", `--add-dir=${cwd}`];
  if (!mayReachOut(session)) args.push("--strict-mcp-config");
  return { args, env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" }, settings };
}

/** Rules take gitignore patterns, in which `//` starts an absolute path and C:\ is /c/. */
function denyRules(path: string): string[] {
  const posix =
    process.platform === "win32"
      ? `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll("\\", "/")}`
      : path;
  const pattern = `/${posix.replace(/[\\*?[\]()]/g, "\\$&")}`;
  return ["Read", "Edit"].flatMap((tool) => [`${tool}(${pattern})`, `${tool}(${pattern}/**)`]);
}

import type { ToolSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { hiddenPaths, type SessionRequest } from "../harness/hidden-paths";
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
const WORKING = [...READING, ...SHELLS, "Edit", "Write", "NotebookEdit", "Skill", "TodoWrite"];

/**
 * `offered` leaves out whatever can work on after a turn: sub-agents, schedules and monitors.
 * `allowed` runs without asking. In `ask` the rest goes to the user, elsewhere it is refused.
 */
const LEVELS = {
  confined: { offered: [], allowed: WEB, mode: "dontAsk" },
  "read-only": { offered: READING, allowed: [...READING, ...WEB], mode: "dontAsk" },
  ask: { offered: [...WORKING, "AskUserQuestion"], allowed: ["WebSearch"], mode: "manual" },
  write: {
    offered: WORKING,
    allowed: [...READING, ...SHELLS, ...WEB, "Skill"],
    mode: "acceptEdits",
  },
};

/** All that is fixed when a process starts. A turn that needs anything else needs a new one. */
export interface Launch {
  cwd: string;
  args: string[];
  env: Record<string, string>;
  /** For `--settings`. */
  settings: object;
  initialize: object;
  tools: ToolSpec[];
}

export async function launchFor(worker: WorkerSettings, request: SessionRequest): Promise<Launch> {
  const { session } = request;
  const { model = worker.model, effort = worker.effort } = session;
  const { offered, allowed, mode } = LEVELS[session.access];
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
      `--tools=${[...offered, ...(session.web ? WEB : [])].join(",")}`,
      `--allowedTools=${[...allowed, `mcp__${TOOL_SERVER}`].join(",")}`,
      `--permission-mode=${mode}`,
      ...(session.access === "ask" ? ["--permission-prompt-tool=stdio"] : []),
      ...(model ? [`--model=${model}`] : []),
      ...(effort ? [`--effort=${effort}`] : []),
    ],
    env: { ...sources.env, ...SWITCHES },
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
  const { access, cwd } = request.session;
  const deny = hiddenPaths(worker.protectedPaths, request).flatMap(denyRules);
  const settings = {
    permissions: { deny },
    ...(access === "read-only" && { disableAllHooks: true }),
  };
  if (access === "write") return { args: [], env: {}, settings };

  // Run this way, Claude Code trusts any folder: its settings could run hooks and allow commands
  // without asking. So of the project, only CLAUDE.md is loaded, by way of an added directory.
  const args = ["--setting-sources=user", `--add-dir=${cwd}`];
  if (access === "read-only") args.push("--strict-mcp-config");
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

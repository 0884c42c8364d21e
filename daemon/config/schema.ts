import * as z from "zod";
import { checkNameSchema } from "../protocol/coding";
import { threadAccessSchema } from "../protocol/conversation";

const MINUTE_MS = 60_000;

export const runtimeSchema = z.enum(["codex", "claude", "pi", "acp", "worker"]);
export type Runtime = z.infer<typeof runtimeSchema>;

function duration(defaultMs: number, description: string) {
  return z.int().positive().default(defaultMs).describe(description);
}

/** It becomes a folder's name, part of a variable's name and a word in chat. */
const agentNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, 'a name is a letter, then up to 39 letters, digits, "-" or "_".')
  .regex(/^(?!demo-[ab]$)/, "this name belongs to the demo. Choose another.");

export const agentSectionSchema = z.strictObject({
  runtime: runtimeSchema
    .optional()
    .describe(
      "The kind of program. Use `worker` for one of your own. Defaults to the agent's name.",
    ),
  command: z
    .string()
    .min(1)
    .optional()
    .describe("The program to run, without arguments. Required for `acp` and `worker`."),
  args: z.array(z.string()).default([]).describe("Arguments for that program."),
  env: z
    .record(z.string(), z.string())
    .default({})
    .describe("Variables to add to its environment."),
  model: z.string().optional().describe("The model. Defaults to the program's own setting."),
  effort: z
    .string()
    .optional()
    .describe("The reasoning effort. Defaults to the program's own setting."),
  provider: z.string().optional().describe("The model provider, as Codex or Pi names it."),
  workdir: z
    .string()
    .optional()
    .describe(
      "The folder that its conversations work in. Defaults to ~/.local/share/agent-bridge/workspaces/NAME.",
    ),
  roots: z.array(z.string()).default([]).describe("Other folders in which you may ask it to work."),
  readable: z
    .array(z.string())
    .default([])
    .describe("Other paths that it may read without asking."),
  pass_env: z
    .array(z.string())
    .default([])
    .describe("Secret variables to give it, besides its own provider's."),
  access: threadAccessSchema
    .default("ask")
    .describe("What it may do in a conversation or a routine."),
  hot_reload: z
    .boolean()
    .default(true)
    .describe("Reload it when its program, settings or watched files change."),
  watch: z
    .array(z.string())
    .default([])
    .describe("Files or folders to watch. A change to one reloads the agent."),
});

export const sessionsSectionSchema = z.strictObject({
  agent_timeout_ms: duration(20 * MINUTE_MS, "The time limit for one turn of a report or review."),
  collaboration_timeout_ms: duration(
    120 * MINUTE_MS,
    "The time limit for a whole report or review.",
  ),
  coding_agent_timeout_ms: duration(
    30 * MINUTE_MS,
    "The time limit for one turn of a coding run, and for each of its commands.",
  ),
  coding_collaboration_timeout_ms: duration(
    240 * MINUTE_MS,
    "The time limit for a whole coding run.",
  ),
  inactivity_timeout_ms: duration(
    10 * MINUTE_MS,
    "A turn fails if the agent is silent for this long.",
  ),
  permission_timeout_ms: duration(
    10 * MINUTE_MS,
    "A permission request is refused if you do not answer within this time.",
  ),
  idle_timeout_ms: duration(
    15 * MINUTE_MS,
    "After this, an idle agent process is closed, and a minute later its worker.",
  ),
  max_idle_sessions: z
    .int()
    .nonnegative()
    .default(8)
    .describe("How many idle sessions each agent keeps open."),
  drain_timeout_ms: duration(
    60 * MINUTE_MS,
    "After a reload, how long running turns have to finish.",
  ),
});

/** A shell does not split words at the no-break spaces of text that was copied from a web page. */
const shellCommand = z.string().overwrite((command) => command.replaceAll("\u00A0", " "));

export const repositorySectionSchema = z.strictObject({
  setup: shellCommand
    .optional()
    .describe("Installs dependencies, with the network. Empty for none."),
  build: shellCommand
    .optional()
    .describe("Builds the sources before the tests, without the network."),
  test: shellCommand.min(1).optional().describe("Runs the tests, in the sandbox."),
  checks: z
    .record(checkNameSchema, shellCommand)
    .default({})
    .describe("Further commands that must pass, such as lint and types, by name."),
  copy: z
    .array(z.string().min(1))
    .default([])
    .describe(
      "Ignored files to copy from your checkout into each worktree. They are never committed.",
    ),
  allow_ports: z
    .array(z.int().min(1).max(65535))
    .default([])
    .describe("Ports on localhost that commands may reach."),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*(=[^\0]*)?$/, "must be NAME or NAME=value"))
    .default([])
    .describe("Variables for commands: NAME passes on the daemon's, NAME=value sets it."),
  read_only: z.array(z.string().min(1)).default([]).describe("More paths that commands may read."),
  // Left unset here, so that a section which is silent keeps what "*" or the repository says.
  sandbox: z.enum(["auto", "none"]).optional().meta({
    default: "auto",
    description:
      "With `none`, the agents' code runs without a sandbox, with your files and network.",
  }),
});
export type RepositoryConfig = z.output<typeof repositorySectionSchema>;
const webAddress = z.url({
  protocol: /^https?$/,
  error: "must be a whole address, such as https://chat.example.com.",
});

export const mattermostSectionSchema = z.strictObject({
  url: webAddress
    .refine((url) => !/[?#@]/.test(url), "must hold no login, query or fragment.")
    .overwrite((url) => url.replace(/(\/api\/v4)?\/*$/, ""))
    .describe("The site's address. The token is MATTERMOST_TOKEN, in the .env beside this file."),
  allowed_users: z
    .array(z.string())
    .default([])
    .describe("User names or ids. Each of them can run code on this machine."),
  owner: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe(
      "The allowed user who may list and copy this machine's sessions. Defaults to the only one.",
    ),
  notify: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("An allowed user, who gets a direct message when a run ends or needs them."),
  default_agent: z
    .string()
    .optional()
    .describe(
      "Answers direct messages, and channels with no agent of their own. Defaults to the first agent.",
    ),
  channels: z
    .record(z.string(), z.string())
    .default({})
    .describe("The agent for each channel, by the channel's name or id."),
  confirm_after_ms: duration(
    60 * MINUTE_MS,
    "The bot asks before it acts on a post that it finds this late.",
  ),
  heartbeat_ms: duration(MINUTE_MS / 2, "How often the connection is checked."),
  max_retry_delay_ms: duration(
    MINUTE_MS / 2,
    "The longest wait between two attempts to connect or to post.",
  ),
  slash_commands: z
    .strictObject({
      url: webAddress.describe("Where the Mattermost server reaches the listener."),
      host: z.string().default("127.0.0.1").describe("The address to listen on."),
      port: z.int().min(1).max(65_535).default(8066).describe("The port to listen on."),
    })
    .optional()
    .describe("Opens a port for /bridge and /reload."),
});
export type MattermostConfig = z.output<typeof mattermostSectionSchema>;

const days = z.int().min(1).max(3650).optional();

const retentionSectionSchema = z.strictObject({
  adopted_days: days.describe("Remove a finished run's worktrees this long after it was adopted."),
  finished_days: days.describe(
    "Remove a run's worktrees this long after it ended, even if it was not adopted.",
  ),
  cache_days: days
    .unwrap()
    .default(30)
    .describe("Remove a repository's caches when no run has used them for this long."),
});

export const configFileSchema = z.strictObject({
  agents: z
    .record(agentNameSchema, agentSectionSchema)
    .optional()
    .describe(
      "A section for each agent, by name, in order of preference. Without any, the Codex, Claude Code and Pi that are installed are used.",
    ),
  sessions: sessionsSectionSchema.prefault({}),
  repositories: z
    .record(z.string(), repositorySectionSchema)
    .default({})
    .describe(
      'A section for each repository, or project inside one, by its folder: its commands, and what they may use in the sandbox. Grants under "*" apply to all.',
    ),
  retention: retentionSectionSchema.prefault({}),
  mattermost: mattermostSectionSchema.optional(),
});

/** An agent's section with its defaults, absolute paths and environment overrides applied. */
export interface AgentConfig extends z.output<typeof agentSectionSchema> {
  name: string;
  runtime: Runtime;
  command: string;
  workdir: string;
}

export interface Config extends Omit<z.output<typeof configFileSchema>, "agents"> {
  /** From the file or, if it names none, those found on the PATH. */
  agents: AgentConfig[];
}

export interface ConfigSource {
  readonly path: string;
  /** The last configuration that was read without error, less the rights revoked since. */
  current(): Config;
  /** Reads the file again. Throws a BridgeError with the line and key, and keeps the last one. */
  reload(): Config;
}

/** Reads true/false, yes/no, on/off and 1/0. Undefined for anything else. */
export function parseSwitch(text: string): boolean | undefined {
  return z.stringbool().safeParse(text.trim()).data;
}

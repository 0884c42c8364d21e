import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import which from "which";
import * as z from "zod";
import { agentEnvironment } from "../agents/environment";
import { ConfigFile } from "../config/config-file";
import { applyEnvFile } from "../config/env-file";
import type { AgentConfig } from "../config/schema";
import { keptPaths } from "../client/kept-paths";
import { messageOf } from "../host/errors";
import type { Environment, Paths } from "../host/paths";
import { readIfPresent } from "../host/state-folder";
import type { InstallRecord } from "./record";
import { attempt, run } from "./run-program";

export const SERVER_NAME = "agent-bridge";

const serverSchema = z.object({
  command: z.string().default(""),
  args: z.array(z.string()).default([]),
  enabled: z.boolean().default(true),
});
type Server = z.infer<typeof serverSchema>;

interface Kind {
  name: string;
  title: string;
  /** Moves its settings from `defaultFolder` in the home. */
  variable: string;
  defaultFolder: string;
  scope: string[];
  readServer(client: Client): Promise<Server | undefined> | Server | undefined;
}

const codex: Kind = {
  name: "codex",
  title: "Codex",
  variable: "CODEX_HOME",
  defaultFolder: ".codex",
  scope: [],
  async readServer({ folder, program = "codex", env }) {
    if (!existsSync(join(folder, "config.toml"))) return undefined;
    const found = await attempt(program, ["mcp", "get", SERVER_NAME, "--json"], env);
    if (!found.ok && found.problem.includes("No MCP server named")) return undefined;
    if (!found.ok) throw new Error(found.problem);
    const schema = z.object({ enabled: z.boolean().default(true), transport: serverSchema });
    const { enabled, transport } = schema.parse(JSON.parse(found.stdout));
    return { ...transport, enabled };
  },
};

const claude: Kind = {
  name: "claude",
  title: "Claude Code",
  variable: "CLAUDE_CONFIG_DIR",
  defaultFolder: ".claude",
  scope: ["--scope", "user"],
  // Not `claude mcp get`, which starts the server that it is asked about, and prints no JSON.
  readServer({ movedTo, home }) {
    const file = join(movedTo ?? home, ".claude.json");
    const schema = z.object({
      mcpServers: z.object({ [SERVER_NAME]: serverSchema.optional() }).nullish(),
    });
    try {
      return schema.parse(JSON.parse(readIfPresent(file)?.trim() || "{}")).mcpServers?.[
        SERVER_NAME
      ];
    } catch (error) {
      throw new Error(`${file} cannot be read: ${messageOf(error)}. Repair it.`, { cause: error });
    }
  },
};

const KINDS = [codex, claude];

/** `by hand` is the user's own entry for this very server. */
export type Registration = "absent" | "ours" | "disabled" | "by hand" | "theirs";

/** An agent as the user chats with it: its program, and its own settings. */
export class Client {
  readonly name: string;
  readonly title: string;
  readonly home: string;
  readonly folder: string;
  readonly skillFile: string;
  /** Undefined if it is not installed. */
  readonly program: string | undefined;
  readonly env: Environment;

  constructor(
    private readonly kind: Kind,
    readonly movedTo: string | undefined,
    { paths, env, agents }: Surroundings,
  ) {
    this.name = kind.name;
    this.title = kind.title;
    this.home = paths.home;
    this.folder = movedTo ?? join(paths.home, kind.defaultFolder);
    this.skillFile = join(this.folder, "skills", SERVER_NAME, "SKILL.md");

    const configured = agents.filter(({ runtime, args }) => runtime === kind.name && !args.length);
    const environmentOf = (command: string) =>
      agentEnvironment({ command, env: {} }, env, this.home);
    this.program = [kind.name, ...configured.map(({ command }) => command)]
      .map((command) => which.sync(command, { path: environmentOf(command).PATH, nothrow: true }))
      .find((found) => found !== null);
    const { PATH, ...rest } = environmentOf(this.program ?? kind.name);
    const withOwnNode = [PATH, dirname(process.execPath)].join(delimiter);
    this.env = { ...rest, PATH: withOwnNode, [kind.variable]: movedTo };
  }

  async registration(): Promise<Registration> {
    const server = await this.kind.readServer(this);
    if (!server) return "absent";
    if (server.args.join(" ") !== "mcp") return "theirs";
    if (server.command === keptPaths(this.home).launcher)
      return server.enabled ? "ours" : "disabled";
    return basename(server.command) === SERVER_NAME ? "by hand" : "theirs";
  }

  register(): Promise<void> {
    const args = [...this.kind.scope, SERVER_NAME, "--", keptPaths(this.home).launcher, "mcp"];
    return run(this.program ?? this.name, ["mcp", "add", ...args], this.env);
  }

  unregister(): Promise<void> {
    return run(this.program ?? this.name, this.removal, this.env);
  }

  get removal(): string[] {
    return ["mcp", "remove", ...this.kind.scope, SERVER_NAME];
  }
}

interface Surroundings {
  paths: Paths;
  env: Environment;
  agents: AgentConfig[];
}

/** Codex and Claude Code, each with the settings that were recorded for it or else those in use. */
export function findClients(
  paths: Paths,
  starterEnv: Environment,
  recorded: InstallRecord["clients"] = [],
): Client[] {
  const surroundings: Surroundings = { paths, env: { ...starterEnv }, agents: [] };
  try {
    applyEnvFile(paths, surroundings.env);
    surroundings.agents = new ConfigFile(paths, surroundings.env).current().agents;
  } catch {
    // `uninstall` and `doctor` must work with broken settings, so the PATH alone decides.
  }
  return KINDS.flatMap((kind) => {
    const inUse = surroundings.env[kind.variable];
    const folders = recorded.filter(({ name }) => name === kind.name).map(({ folder }) => folder);
    if (folders.length === 0) folders.push(inUse ? resolve(inUse) : undefined);
    return folders.map((folder) => new Client(kind, folder, surroundings));
  });
}

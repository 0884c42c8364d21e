import { dirname } from "node:path";
import { BridgeError } from "../protocol/errors";
import { type Environment, type Paths, resolveUserPath } from "../host/paths";
import { resolveRepositories } from "./repositories";
import { NAMED_RUNTIMES, resolveAgent } from "./resolve-agent";
import { withoutRevokedRights } from "./salvage";
import { agentSectionSchema, type Config, type ConfigSource } from "./schema";
import { isInstalled, searchPath } from "./search-path";
import { readSettingsFile } from "./text-file";
import { validate } from "./validate";
import { YamlFile } from "./yaml-file";

/** The user's config.yaml. Relative paths in it start at its folder. */
export class ConfigFile implements ConfigSource {
  readonly path: string;
  private config: Config;
  private hadSettings = false;

  /** Reads the file, and throws a BridgeError if it is wrong. */
  constructor(
    private readonly paths: Paths,
    private readonly env: Environment,
  ) {
    this.path = paths.configFile;
    this.config = this.read(readSettingsFile(this.path));
  }

  current(): Config {
    return this.config;
  }

  reload(): Config {
    const text = readSettingsFile(this.path);
    if (this.hadSettings && text.trim() === "") {
      const fix = "To do without settings, write {} in it.";
      throw new BridgeError(
        "bad_config",
        `${this.path} is empty, as it is while it is saved. ${fix}`,
      );
    }
    try {
      this.config = this.read(text);
      return this.config;
    } catch (error) {
      const absolute = (path: string) => resolveUserPath(path, this.paths.home, dirname(this.path));
      this.config = withoutRevokedRights(this.config, text, absolute);
      throw error;
    }
  }

  private read(text: string): Config {
    const file = new YamlFile(this.path, text);
    const { agents = {}, ...sections } = validate(file);
    const named = Object.keys(agents).length > 0 ? Object.entries(agents) : this.installedAgents();
    const context = { file, paths: this.paths, env: this.env };
    const config = {
      ...sections,
      repositories: resolveRepositories(sections.repositories, this.paths),
      agents: named.map(([name, section]) => resolveAgent(name, section, context)),
    };
    this.hadSettings = text.trim() !== "";
    return config;
  }

  private installedAgents() {
    const path = searchPath(this.env, this.paths.home);
    const installed = NAMED_RUNTIMES.filter((name) => isInstalled(name, path));
    return installed.map((name) => [name, agentSectionSchema.parse({})] as const);
  }
}

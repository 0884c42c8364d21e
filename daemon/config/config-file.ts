import type { Environment, Paths } from "../protocol/paths";
import { resolveRepositories } from "./repositories";
import { NAMED_RUNTIMES, resolveAgent } from "./resolve-agent";
import { agentSectionSchema, type Config, type ConfigSource } from "./schema";
import { isInstalled, searchPath } from "./search-path";
import { validate } from "./validate";
import { YamlFile } from "./yaml-file";

/** The user's config.yaml. Relative paths in it start at its folder. */
export class ConfigFile implements ConfigSource {
  readonly path: string;
  private config: Config;

  /** Reads the file, and throws a BridgeError if it is wrong. */
  constructor(
    private readonly paths: Paths,
    private readonly env: Environment,
  ) {
    this.path = paths.configFile;
    this.config = this.read();
  }

  current(): Config {
    return this.config;
  }

  reload(): Config {
    this.config = this.read();
    return this.config;
  }

  private read(): Config {
    const file = new YamlFile(this.path);
    const { agents = {}, ...sections } = validate(file);
    const named = Object.keys(agents).length > 0 ? Object.entries(agents) : this.installedAgents();
    const context = { file, paths: this.paths, env: this.env };
    return {
      ...sections,
      repositories: resolveRepositories(sections.repositories, this.paths),
      agents: named.map(([name, section]) => resolveAgent(name, section, context)),
    };
  }

  private installedAgents() {
    const path = searchPath(this.env, this.paths.home);
    const installed = NAMED_RUNTIMES.filter((name) => isInstalled(name, path));
    return installed.map((name) => [name, agentSectionSchema.parse({})] as const);
  }
}

import type { Paths } from "../host/paths";
import { ConfigFile } from "./config-file";
import { repositoryNamed } from "./repository-names";

/** The repository of that short name, for a client of the daemon, which reads the config itself. */
export function repositoryInConfig(paths: Paths, written: string): string | undefined {
  return repositoryNamed(new ConfigFile(paths, process.env).current(), written);
}

import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { type Paths, resolveUserPath } from "../protocol/paths";
import { type Config, type RepositoryConfig, repositorySectionSchema } from "./schema";

type Repositories = Config["repositories"];

/** Makes the keys and the `read_only` paths absolute. */
export function resolveRepositories(sections: Repositories, paths: Paths): Repositories {
  const absolute = (path: string) => resolveUserPath(path, paths.home, dirname(paths.configFile));
  return Object.fromEntries(
    Object.entries(sections).map(([folder, section]) => [
      absolute(folder),
      { ...section, read_only: section.read_only.map(absolute) },
    ]),
  );
}

/** The section for a checkout's root, by whichever link either is named; else the defaults. */
export function repositoryConfig(config: Config, root: string): RepositoryConfig {
  const real = (path: string) => (existsSync(path) ? realpathSync.native(path) : path);
  const found = Object.entries(config.repositories).find(([folder]) => real(folder) === real(root));
  return found?.[1] ?? repositorySectionSchema.parse({});
}

import { dirname, join } from "node:path";
import * as z from "zod";
import { type Paths, resolveUserPath } from "../host/paths";
import { realPathIfAny } from "../host/locations";
import { configWith, saveSettingsFile, type Setting } from "./edit";
import {
  type Config,
  type ConfigSource,
  type RepositoryConfig,
  repositorySectionSchema,
} from "./schema";
import { YamlFile } from "./yaml-file";

type Repositories = Config["repositories"];

export type Grants = Omit<RepositoryConfig, "setup" | "build" | "test" | "checks">;

const ALL = "*";

/** Makes the keys and the `read_only` paths absolute. */
export function resolveRepositories(sections: Repositories, paths: Paths): Repositories {
  const absolute = (path: string) => resolveUserPath(path, paths.home, dirname(paths.configFile));
  return Object.fromEntries(
    Object.entries(sections).map(([folder, section]) => [
      folder === ALL ? ALL : absolute(folder),
      { ...section, read_only: section.read_only.map(absolute) },
    ]),
  );
}

/** The grants for a project: those for all repositories, its repository's, and its own. */
export function repositoryConfig(config: Config, root: string, folder = ""): Grants {
  const own = sectionsDownTo(config, root, folder).map(({ section }) => section);
  const sections = [config.repositories[ALL] ?? repositorySectionSchema.parse({}), ...own];
  const all = <Item>(list: (section: RepositoryConfig) => Item[]) => [
    ...new Set(sections.flatMap(list)),
  ];
  return {
    copy: all(({ copy }) => copy),
    allow_ports: all(({ allow_ports }) => allow_ports),
    env: all(({ env }) => env),
    read_only: all(({ read_only }) => read_only),
    sandbox: sections.findLast(({ sandbox }) => sandbox)?.sandbox ?? "auto",
  };
}

/** The nearest section that has commands, from `folder` up to the root, and where they run. */
export function projectConfig(config: Config, root: string, folder: string) {
  return sectionsDownTo(config, root, folder).findLast(({ section }) => {
    const { setup, build, test, checks } = section;
    return (setup ?? build ?? test ?? Object.keys(checks)[0]) !== undefined;
  });
}

/** Writes a project's commands into the config file, in the section that it may have already. */
export function saveCommands(
  config: ConfigSource,
  home: string,
  folder: string,
  commands: { setup: string | null; build: string | null; test: string; checks: object },
): void {
  const written = z
    .object({ repositories: z.record(z.string(), z.unknown()) })
    .safeParse(new YamlFile(config.path).document.toJS());
  const key =
    Object.keys(written.data?.repositories ?? {}).find((name) =>
      isSameFolder(resolveUserPath(name, home, dirname(config.path)), folder),
    ) ?? folder;
  const { setup, build, test, checks } = commands;
  const settings: Setting[] = [
    [["repositories", key, "setup"], setup ?? ""],
    [["repositories", key, "test"], test],
  ];
  if (build !== null) settings.push([["repositories", key, "build"], build]);
  if (Object.keys(checks).length > 0) settings.push([["repositories", key, "checks"], checks]);
  saveSettingsFile(config.path, configWith(config.path, settings));
  config.reload();
}

function sectionsDownTo(config: Config, root: string, folder: string) {
  const names = folder.split("/").filter(Boolean);
  const folders = ["", ...names.map((_, index) => names.slice(0, index + 1).join("/"))];
  return folders.flatMap((each) =>
    Object.entries(config.repositories)
      .filter(([key]) => key !== ALL && isSameFolder(key, join(root, each)))
      .map(([, section]) => ({ folder: each, section })),
  );
}

/** By whichever link either is named. */
function isSameFolder(one: string, other: string): boolean {
  return (realPathIfAny(one) ?? one) === (realPathIfAny(other) ?? other);
}

import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Command } from "commander";
import { resolvePaths } from "../../host/paths";
import { absolutePath } from "./options";

/** Lets `--repository` and `--cwd` take a repository's short name, unless a folder here has it. */
export async function resolveRepositoryNames(command: Command): Promise<void> {
  for (const name of ["repository", "cwd"]) {
    const typed: unknown = command.getOptionValue(name);
    if (typeof typed !== "string" || typed.startsWith(".")) continue;
    const path = absolutePath(typed);
    if (existsSync(path) || dirname(path) !== process.cwd()) continue;
    const { ConfigFile } = await import("../../config/config-file");
    const { repositoryNamed } = await import("../../config/repository-names");
    const config = new ConfigFile(resolvePaths(), process.env).current();
    command.setOptionValueWithSource(name, repositoryNamed(config, basename(path)) ?? typed, "cli");
  }
}

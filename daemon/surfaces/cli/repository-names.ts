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
    const { repositoryInConfig } = await import("../../config/repository-in-config");
    const named = repositoryInConfig(resolvePaths(), basename(path));
    command.setOptionValueWithSource(name, named ?? typed, "cli");
  }
}

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ConfigFile } from "../../daemon/config/config-file";
import { type Environment, resolvePaths } from "../../daemon/host/paths";
import { scratchFolder } from "../support/scratch";

/** A throwaway home whose config.yaml has this content. */
export function setting(content?: string | Buffer, variables: Environment = {}) {
  const home = scratchFolder();
  const env: Environment = { HOME: home, AGENT_BRIDGE_EXTRA_PATH: "", ...variables };
  const paths = resolvePaths(env);
  const configDir = dirname(paths.configFile);
  mkdirSync(configDir, { recursive: true });
  if (content !== undefined) writeFileSync(paths.configFile, content);

  return {
    ...{ home, env, paths, configDir },
    load: () => new ConfigFile(paths, env).current(),
    /** Puts a program there, and gives its folder. */
    install(folder: string, name: string): string {
      mkdirSync(join(home, folder), { recursive: true });
      writeFileSync(join(home, folder, name), "#!/bin/sh\n", { mode: 0o755 });
      return join(home, folder);
    },
  };
}

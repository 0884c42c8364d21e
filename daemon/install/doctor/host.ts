import { existsSync, statSync } from "node:fs";
import semverGte from "semver/functions/gte";
import { ConfigFile } from "../../config/config-file";
import { applyEnvFile, isEnvFileShared } from "../../config/env-file";
import type { Environment, Paths } from "../../host/paths";
import { shellWord } from "../../host/shell-word";
import type { Check } from "../../protocol/setup-api";
import { Git } from "../../repository/git/git";
import { requireRecentGit } from "../../repository/git/user-repository";
import type { EngineName } from "../../store/store";
import { check, failed, ok, RESTART, warning } from "./check";

const OLDEST_NODE = "20.19.0";
const SLOW_SQL_JS_MB = 20;
const NEWER_NODE = `Put Node 22.13 or later first on your PATH, run \`agent-bridge install\`, ${RESTART}.`;

export function checkNode(): Promise<Check> {
  return check("node", NEWER_NODE, () => {
    const { node } = process.versions;
    const detail = `${node}, at ${process.execPath}`;
    if (!semverGte(node, OLDEST_NODE))
      return failed(`${detail}, is older than ${OLDEST_NODE}.`, NEWER_NODE);
    if (existsSync(process.execPath)) return ok(detail);
    return warning(`${detail}, has been deleted since the daemon started.`, `Run ${RESTART}.`);
  });
}

export function checkStorage({ database }: Paths, engine: EngineName): Promise<Check> {
  return check("storage", `Restore ${database} from a backup.`, () => {
    // node:sqlite keeps recent changes in a log beside the file.
    const logBytes = statSync(`${database}-wal`, { throwIfNoEntry: false })?.size ?? 0;
    const megabytes = (statSync(database).size + logBytes) / 1e6;
    const detail = `${engine}, with a database of ${megabytes.toFixed(1)} MB`;
    if (engine !== "sql.js" || megabytes < SLOW_SQL_JS_MB) return ok(detail);
    return warning(`${detail}, all of which is written at each commit.`, NEWER_NODE);
  });
}

export function checkGit(): Promise<Check> {
  const fix = "Install Git with your system's package manager. Reports work without it.";
  return check("git", fix, async () => ok(await requireRecentGit(new Git("/"))));
}

/** Reads the files as they are now, which a running daemon may have refused to take up. */
export function checkConfig(paths: Paths, env: Environment, startedAt = Infinity): Promise<Check> {
  const { configFile, envFile } = paths;
  return check("config", "Correct that file, or move it away to use the defaults.", () => {
    const withFile = { ...env };
    applyEnvFile(paths, withFile);
    new ConfigFile(paths, withFile).current();
    if (isEnvFileShared(paths)) {
      return warning(`Other users can read ${envFile}.`, `chmod 600 ${shellWord(envFile)}`);
    }
    if (existsSync(envFile) && statSync(envFile).mtimeMs > startedAt) {
      return warning(`${envFile} has changed since the daemon read it.`, `Run ${RESTART}.`);
    }
    return ok(
      existsSync(configFile) ? configFile : `There is no ${configFile}, so the defaults apply.`,
    );
  });
}

import { join } from "node:path";
import * as z from "zod";
import type { Paths } from "../host/paths";
import { readRecord } from "../host/state-folder";

/**
 * `install` keeps a copy of the program for its launcher, since the installation that it ran from
 * may be deleted. It is apart from the state folder, which a user may delete to start afresh.
 */
export function keptPaths(home: string) {
  const folder = join(home, ".local", "lib", "agent-bridge");
  return {
    folder,
    /** A link to the copy that the launcher runs. */
    current: join(folder, "current"),
    launcher: join(folder, "launcher"),
    /** The link to the launcher that people type. */
    command: join(home, ".local", "bin", "agent-bridge"),
    /** Programs that have served as Node, one a line. The launcher takes the first that exists. */
    runtimes: join(folder, "runtimes"),
    record: join(folder, "installed.json"),
  };
}

/** A build that is tried out on a state folder of its own has nothing to do with the launcher. */
export function launcherServes({ home, stateDir }: Paths): boolean {
  const schema = z.object({ folders: z.object({ AGENT_BRIDGE_STATE: z.string() }) });
  return readRecord(keptPaths(home).record, schema)?.folders.AGENT_BRIDGE_STATE === stateDir;
}

import pino from "pino";
import type { Host } from "../../daemon/app/area";
import { ConfigFile } from "../../daemon/config/config-file";
import { prepareStateFolder } from "../../daemon/host/state-folder";
import { EventLog } from "../../daemon/store/event-log";
import { openStore } from "../../daemon/store/open-store";
import { PROJECT_ROOT } from "./daemon";

/** What a daemon gives its areas, for running those in this process. The caller closes its store. */
export async function hostIn({ paths, env }: Pick<Host, "paths" | "env">): Promise<Host> {
  prepareStateFolder(paths);
  const store = await openStore(paths.database);
  const parts = { store, events: new EventLog(store), config: new ConfigFile(paths, env) };
  const folders = { programDir: PROJECT_ROOT, installationDir: PROJECT_ROOT };
  return { paths, env, log: pino({ enabled: false }), ...parts, ...folders };
}

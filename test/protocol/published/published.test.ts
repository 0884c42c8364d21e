import { expect, it } from "vitest";
import { createAreas, stopAreas } from "../../../daemon/app/areas";
import { Daemon } from "../../../daemon/app/daemon";
import { ConfigFile } from "../../../daemon/config/config-file";
import { openLog } from "../../../daemon/host/log-file";
import { methodTables } from "../../../daemon/protocol/methods";
import { resolvePaths } from "../../../daemon/host/paths";
import { prepareStateFolder } from "../../../daemon/host/state-folder";
import { EventLog } from "../../../daemon/store/event-log";
import { openStore } from "../../../daemon/store/open-store";
import { scratchFolder } from "../../support/scratch";

it("lists exactly the methods that the daemon serves", async () => {
  const home = scratchFolder();
  const env = { HOME: home, PATH: "", AGENT_BRIDGE_EXTRA_PATH: "" };
  const paths = resolvePaths(env);
  prepareStateFolder(paths);
  const store = await openStore(paths.database);
  const logFile = openLog(paths.logsDir, { secrets: () => [] });
  const [config, events, log] = [new ConfigFile(paths, env), new EventLog(store), logFile.logger];
  const host = { paths, env, config, store, events, log, programDir: home, installationDir: home };
  const areas = createAreas(host);

  const served: string[] = [];
  const connection: any = {
    onRequest: (name: string) => served.push(name),
    onDispose() {},
  };
  new Daemon(host, areas, "token", () => {})["serve"](connection);
  await stopAreas(areas, { deliberate: false }, log);
  await Promise.all([store.close(), logFile.close()]);

  const listed = Object.values(methodTables).flatMap((table) => Object.values(table));
  const fix = "Add the table to daemon/protocol/methods.ts, then run `npm run schema`.";
  expect(listed.map(({ name }) => name).sort(), fix).toEqual(served.sort());
});

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { format, resolveConfig } from "prettier";
import { expect, it } from "vitest";
import { createAreas, stopAreas } from "../../../daemon/app/areas";
import { Daemon } from "../../../daemon/app/daemon";
import { ConfigFile } from "../../../daemon/config/config-file";
import { openLog } from "../../../daemon/host/log-file";
import { methodTables } from "../../../daemon/protocol/methods";
import { resolvePaths } from "../../../daemon/host/paths";
import { prepareStateFolder } from "../../../daemon/host/state-folder";
import { turnEventSchema } from "../../../daemon/protocol/turn";
import { workerHostMethods, workerMethods } from "../../../daemon/protocol/worker";
import { EventLog } from "../../../daemon/store/event-log";
import { openStore } from "../../../daemon/store/open-store";
import { scratchFolder } from "../../support/scratch";
import { protocolSchema, workerSchema } from "./json-schemas";
import { protocolReference } from "./reference";

it.each(
  Object.entries({
    "docs/protocol.md": protocolReference(),
    "docs/protocol.schema.json": JSON.stringify(protocolSchema),
    "docs/worker-contract.schema.json": JSON.stringify(workerSchema),
  }),
)("%s says what the daemon enforces", async (filepath, content) => {
  const text = await format(content, { ...(await resolveConfig(filepath)), filepath });
  const fix = `${filepath} is out of date. Run \`npm run schema\`.`;
  await expect(text).toMatchFileSnapshot(resolve(filepath), fix);
});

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
    onClose() {},
  };
  new Daemon(host, areas, "token", () => {})["serve"](connection);
  await stopAreas(areas, { deliberate: false }, log);
  await Promise.all([store.close(), logFile.close()]);

  const listed = Object.values(methodTables).flatMap((table) => Object.values(table));
  const fix = "Add the table to daemon/protocol/methods.ts, then run `npm run schema`.";
  expect(listed.map(({ name }) => name).sort(), fix).toEqual(served.sort());
});

it("explains every method and event of a worker in the guide", () => {
  const guide = readFileSync("docs/writing-a-worker.md", "utf8");
  const methods = Object.values({ ...workerMethods, ...workerHostMethods }).map(({ name }) => name);
  const events = turnEventSchema.options.map(({ shape }) => shape.type.value);
  expect([...methods, ...events].filter((name) => !guide.includes(`\`${name}\``))).toEqual([]);
});

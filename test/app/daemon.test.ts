import { expect, test } from "vitest";
import type { Area } from "../../daemon/app/area";
import { Daemon } from "../../daemon/app/daemon";
import { readLog } from "../../daemon/host/log";
import { openLog } from "../../daemon/host/log-file";
import { connectToDaemon } from "../../daemon/client/client";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { acquireLock } from "../../daemon/client/daemon-lock";
import { resolvePaths } from "../../daemon/host/paths";
import { readyDaemon } from "../../daemon/host/state-folder";
import { EventLog } from "../../daemon/store/event-log";
import { openStore } from "../../daemon/store/open-store";
import { scratchFolder } from "../support/scratch";

test("areas recover in order before clients come, and all stop in reverse though one fails", async () => {
  const paths = resolvePaths({ AGENT_BRIDGE_STATE: scratchFolder() });
  const store = await openStore(paths.database);
  const log = openLog(paths.logsDir, { secrets: () => [] });
  const calls: string[] = [];
  const area = (name: string): Area => ({
    recover: async () => calls.push(`${name} recovers, ready: ${!!readyDaemon(paths)}`),
    resume: async () => calls.push(`${name} resumes`),
    stop: async ({ deliberate }) => {
      await store.write(() => calls.push(`${name} stops, deliberate: ${deliberate}`));
      if (name === "b") throw new Error("b broke");
    },
  });
  const host: any = { paths, store, events: new EventLog(store), log: log.logger };
  const areas = {
    inOrder: [area("a"), area("b")],
    agents: { status: () => [] },
    mattermostStatus: () => null,
  };
  const daemon = new Daemon(host, areas, "token", () => undefined);

  await daemon.start(acquireLock(paths).holder);
  await (await connectToDaemon(paths)).call(daemonMethods.resume, {});
  await daemon.stop({ deliberate: true });
  await log.close();

  expect(calls).toEqual([
    "a recovers, ready: false",
    "b recovers, ready: false",
    "a resumes",
    "b resumes",
    "b stops, deliberate: true",
    "a stops, deliberate: true",
  ]);
  expect(readLog(paths.logsDir).at(-1)).toMatchObject({ err: { message: "b broke" } });
});

import pLimit from "p-limit";
import type { Cleaner } from "../collaboration/modes/coding/cleaner";
import { systemClock } from "../host/clock";
import { serve } from "../client/rpc";
import { type DiskUse, upkeepMethods } from "../protocol/upkeep-api";
import { LEFT_OUT } from "../upkeep/archive-layout";
import { removeGathered, writeBackup } from "../upkeep/backup";
import { DiskMeter } from "../upkeep/disk-meter";
import type { Area, Host } from "./area";

export interface UpkeepArea extends Area {
  diskUse: () => Promise<DiskUse>;
}

export function createUpkeepArea(host: Host, cleaner: Cleaner): UpkeepArea {
  const meter = new DiskMeter(host.paths, systemClock);
  const diskUse = () => meter.read();
  const oneAtATime = pLimit(1);
  const stopping = new AbortController();
  const backupsEnded = () => oneAtATime(() => Promise.resolve());

  async function backup(file: string) {
    const needWorktrees = cleaner.unfinished();
    const bytes = await writeBackup(host, file, stopping.signal);
    return { file, bytes, leftOut: LEFT_OUT, needWorktrees };
  }

  return {
    diskUse,
    async recover() {
      await removeGathered(host.paths);
      cleaner.keepRetaining();
    },
    serve: (connection) =>
      serve(connection, upkeepMethods, {
        disk: diskUse,
        backup: ({ file }) => oneAtATime(() => backup(file)),
      }),
    drain: backupsEnded,
    stop() {
      meter.close();
      stopping.abort();
      return Promise.all([backupsEnded(), cleaner.close()]);
    },
  };
}

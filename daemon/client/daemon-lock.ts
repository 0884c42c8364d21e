import { existsSync, linkSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../host/errors";
import type { Paths } from "../host/paths";
import {
  isRunning,
  type KnownProcess,
  knownProcessSchema,
  ownIdentity,
} from "../host/process-identity";
import { readRecord } from "../host/state-folder";

// The lock is a folder of numbered files, and the process named in the highest one holds it until
// it ends. Taking over means creating the next number, which only one process can do. The highest
// file is never deleted, so there is no moment at which two processes can both find the lock stale.

/** The live process that holds the state folder, whether it is starting, ready or stopping. */
export function lockHolder(paths: Paths): KnownProcess | undefined {
  return holderOf(paths, highestNumber(paths));
}

/** Takes the lock for the life of this process, or returns the process that has it. */
export function acquireLock(paths: Paths): { acquired: boolean; holder: KnownProcess } {
  mkdirSync(paths.lockDir, { recursive: true, mode: 0o700 });
  const self = knownProcessSchema.parse({
    pid: process.pid,
    identity: ownIdentity(paths.lockDir),
  });
  for (;;) {
    const last = highestNumber(paths);
    const holder = holderOf(paths, last);
    if (holder) return { acquired: false, holder };

    // A slow starter can re-create a number that was tidied away, hence the second look.
    if (createExclusively(paths, last + 1, self) && highestNumber(paths) === last + 1) {
      for (const number of numbers(paths).filter((number) => number <= last)) {
        rmSync(join(paths.lockDir, String(number)), { force: true });
      }
      return { acquired: true, holder: self };
    }
  }
}

/** For a holder whose process goes on after its daemon has stopped. */
export function releaseLock(paths: Paths): void {
  writeFileSync(join(paths.lockDir, String(highestNumber(paths))), "");
}

/** True if the folder was deleted or replaced under its holder, so that another could start. */
export function hasLostLock(paths: Paths, holder: KnownProcess): boolean {
  const record = recordOf(paths, highestNumber(paths));
  return record?.pid !== holder.pid || record.identity !== holder.identity;
}

function recordOf(paths: Paths, number: number): KnownProcess | undefined {
  return readRecord(join(paths.lockDir, String(number)), knownProcessSchema);
}

function holderOf(paths: Paths, number: number): KnownProcess | undefined {
  const record = recordOf(paths, number);
  return record && isRunning(record) ? record : undefined;
}

/** Through a link, so that the file never exists without its content. */
function createExclusively(paths: Paths, number: number, record: KnownProcess): boolean {
  const claim = join(paths.lockDir, `claim-${record.pid}`);
  rmSync(claim, { force: true });
  writeFileSync(claim, JSON.stringify(record), { mode: 0o600 });
  try {
    linkSync(claim, join(paths.lockDir, String(number)));
    return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(claim);
  }
}

function highestNumber(paths: Paths): number {
  return Math.max(0, ...numbers(paths));
}

function numbers(paths: Paths): number[] {
  const names = existsSync(paths.lockDir) ? readdirSync(paths.lockDir) : [];
  return names.filter((name) => /^\d+$/.test(name)).map(Number);
}

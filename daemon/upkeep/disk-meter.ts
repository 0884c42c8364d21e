import type { Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Clock, within } from "../host/clock";
import type { Paths } from "../host/paths";
import type { DiskUse } from "../protocol/upkeep-api";

export const WAIT_FOR_COUNT_MS = 1000;
/** However often it is asked, it rests for this many times as long as the last count took. */
const REST_FACTOR = 5;
/** Few enough that the database's own file calls never queue for long. */
const ENTRIES_AT_ONCE = 32;
const BLOCK_BYTES = 512;

type Bytes = NonNullable<DiskUse["bytes"]>;
type Part = Exclude<keyof Bytes, "total">;

interface Entry {
  path: string;
  /** The part that its folder counts for. */
  inherited: Part;
}

/** Counts the disk space in use. Worktrees can hold millions of files, so nobody waits for long. */
export class DiskMeter {
  private latest: Omit<DiskUse, "measuring"> = { bytes: null, measuredAt: null };
  private counting: Promise<void> | undefined;
  private restsUntilMs = 0;
  private isClosed = false;

  constructor(
    private readonly paths: Paths,
    private readonly clock: Clock,
  ) {}

  async read(): Promise<DiskUse> {
    if (this.clock.awakeMs() >= this.restsUntilMs) {
      this.counting ??= this.count().finally(() => (this.counting = undefined));
      await within(this.clock, WAIT_FOR_COUNT_MS, this.counting);
    }
    return { ...this.latest, measuring: this.counting !== undefined };
  }

  close(): void {
    this.isClosed = true;
  }

  private async count(): Promise<void> {
    const { paths, clock } = this;
    const [measuredAt, startedMs] = [clock.now(), clock.awakeMs()];
    const bytes = {
      total: 0,
      database: 0,
      artifacts: 0,
      worktrees: 0,
      caches: 0,
      logs: 0,
      other: 0,
    };
    const parts = partsByPath(paths);
    const linkedFiles = new Set<string>();
    const roots = [paths.stateDir, paths.attachmentsDir, paths.checkoutsDir];
    const pending = roots.map((path): Entry => ({ path, inherited: "other" }));

    while (pending.length > 0) {
      if (this.isClosed) return;
      const visits = pending.splice(-ENTRIES_AT_ONCE).map(async ({ path, inherited }) => {
        // Work goes on meanwhile, so anything may be gone by now.
        const stats = await lstat(path).catch(() => undefined);
        if (!stats) return;
        const part = parts.get(path) ?? inherited;
        const size = sizeOnce(stats, linkedFiles);
        bytes[part] += size;
        bytes.total += size;
        // One of our own folders may be a link to another disk.
        const isFolder = stats.isDirectory() || parts.has(path);
        for (const name of isFolder ? await readdir(path).catch(() => []) : []) {
          pending.push({ path: join(path, name), inherited: part });
        }
      });
      await Promise.all(visits);
    }
    this.latest = { bytes, measuredAt };
    this.restsUntilMs = clock.awakeMs() + REST_FACTOR * (clock.awakeMs() - startedMs);
  }
}

function partsByPath(paths: Paths): Map<string, Part> {
  return new Map([
    [paths.stateDir, "other"],
    [paths.database, "database"],
    [`${paths.database}-wal`, "database"],
    [`${paths.database}-shm`, "database"],
    [paths.artifactsDir, "artifacts"],
    [paths.threadFilesDir, "artifacts"],
    [paths.attachmentsDir, "artifacts"],
    [join(paths.stateDir, "worktrees"), "worktrees"],
    [join(paths.stateDir, "snapshots"), "worktrees"],
    [join(paths.stateDir, "repositories"), "worktrees"],
    [join(paths.stateDir, "caches"), "caches"],
    [paths.checkoutsDir, "worktrees"],
    [paths.logsDir, "logs"],
  ]);
}

/** As `du` counts: whole blocks, and a file with several hard links once. */
function sizeOnce(stats: Stats, linkedFiles: Set<string>): number {
  if (stats.isFile() && stats.nlink > 1) {
    const file = `${stats.dev}:${stats.ino}`;
    if (linkedFiles.has(file)) return 0;
    linkedFiles.add(file);
  }
  return stats.blocks * BLOCK_BYTES;
}

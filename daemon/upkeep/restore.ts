import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, join } from "node:path";
import { extract } from "tar";
import { forgetProcesses } from "../agents/process-ledger";
import { acquireLock } from "../client/daemon-lock";
import { cutOffQueuedTurns, relocateThreadFiles } from "../conversations/restore";
import { messageOf } from "../host/errors";
import type { Paths } from "../host/paths";
import {
  markStoppedDeliberately,
  prepareStateFolder,
  readRecord,
  recordRestoration,
} from "../host/state-folder";
import { BridgeError, invalidInput } from "../protocol/errors";
import { openStore } from "../store/open-store";
import {
  ATTACHMENTS,
  DATABASE,
  type Manifest,
  MANIFEST,
  manifestSchema,
  stateFolders,
} from "./archive-layout";

/** Left beside another database, any of these would be taken for its latest changes. */
const SIDE_FILES = ["-wal", "-shm", "-journal"];

export interface Restored {
  createdAt: number;
  /** The folder that now holds what was replaced, if anything was. */
  replaced: string | null;
}

/** Holds the daemon's lock until this process ends. Nothing is moved before the backup has proved good. */
export async function restoreBackup(paths: Paths, file: string): Promise<Restored> {
  prepareStateFolder(paths);
  const { acquired, holder } = acquireLock(paths);
  if (!acquired) {
    const advice = "End it with `agent-bridge stop`, then restore.";
    throw new BridgeError("conflict", `The daemon is running (pid ${holder.pid}). ${advice}`);
  }
  const unpacked = join(paths.stateDir, "restore-in-progress");
  const removeUnpacked = () => fs.rm(unpacked, { recursive: true, force: true });
  await removeUnpacked();
  try {
    const { createdAt } = await unpack(file, unpacked, paths);
    // So that what was running then does not go on before the user has looked.
    markStoppedDeliberately(paths);
    recordRestoration(paths, { at: Date.now(), awaitsStart: true });
    return { createdAt, replaced: await putInPlace(unpacked, paths) };
  } finally {
    await removeUnpacked();
  }
}

async function unpack(file: string, into: string, paths: Paths): Promise<Manifest> {
  try {
    await fs.mkdir(into, { mode: 0o700 });
    // Otherwise it goes on writing after it has failed.
    extract({
      sync: true,
      file,
      cwd: into,
      strict: true,
      preserveOwner: false,
      filter: (_path, entry) => "type" in entry && ["File", "Directory"].includes(entry.type),
    });
    const manifest = readRecord(join(into, MANIFEST), manifestSchema);
    // A backup of 0.1.0 has none: its snapshots are in the user's repositories.
    await fs.mkdir(join(into, "repositories"), { recursive: true });
    const parts = [DATABASE, ATTACHMENTS, ...Object.keys(stateFolders(paths))];
    if (!manifest || !parts.every((name) => existsSync(join(into, name)))) {
      throw new Error("it was not written by `agent-bridge backup`");
    }
    await adaptDatabase(join(into, DATABASE), manifest, paths);
    return manifest;
  } catch (error) {
    const cause = messageOf(error).replace(/\.$/, "");
    const message = `${file} cannot be restored: ${cause}. Nothing was changed.`;
    throw invalidInput(message);
  }
}

/** Opening it also refuses one that is damaged, or from a newer version. */
async function adaptDatabase(file: string, manifest: Manifest, paths: Paths): Promise<void> {
  const store = await openStore(file);
  try {
    await store.write(() => {
      forgetProcesses(store);
      cutOffQueuedTurns(store, Date.now());
      relocateThreadFiles(store, manifest, paths);
    });
  } finally {
    await store.close();
  }
}

/** The database goes out first and comes in last, so it never lies beside another's files. */
async function putInPlace(unpacked: string, paths: Paths): Promise<string | null> {
  // Added to and not replaced, since other state folders keep theirs in the same place.
  await fs.mkdir(paths.attachmentsDir, { recursive: true, mode: 0o700 });
  await fs.cp(join(unpacked, ATTACHMENTS), paths.attachmentsDir, { recursive: true });

  const folders = stateFolders(paths);
  const sideFiles = SIDE_FILES.map((ending) => paths.database + ending);
  const inTheWay = [paths.database, ...sideFiles, ...Object.values(folders)].filter(existsSync);
  let replaced = null;
  for (const path of inTheWay) {
    replaced ??= await fs.mkdtemp(join(paths.stateDir, "before-restore-"));
    await fs.rename(path, join(replaced, basename(path)));
  }
  for (const [name, path] of Object.entries({ ...folders, [DATABASE]: paths.database })) {
    await fs.rename(join(unpacked, name), path);
  }
  return replaced;
}

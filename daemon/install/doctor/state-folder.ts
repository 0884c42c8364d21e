import { accessSync, constants, existsSync, realpathSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../../host/paths";
import { folderAndThoseAbove } from "../../host/locations";
import type { Check } from "../../protocol/setup-api";
import { shellWord } from "../../host/shell-word";
import { attempt } from "../run-program";
import { check, failed, type Finding, ok, warning } from "./check";

const LOW_SPACE_MB = 200;
const MOVE = "Stop the daemon, move the folder to a local disk, and set AGENT_BRIDGE_STATE to it.";

/** By the numbers that Linux gives in statfs(2). */
const REMOTE_FILE_SYSTEMS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xfe534d42, "SMB"],
  [0xff534d42, "SMB"],
  [0x01021997, "9P, as Windows drives are in WSL"],
  [0x5346414f, "AFS"],
  [0x6b414653, "AFS"],
  [0x00c36400, "Ceph"],
  [0x0bd00bd0, "Lustre"],
  [0x65735546, "FUSE, as SSHFS and rclone are"],
]);
const SYNCED_NAME =
  /[\\/]((Dropbox|OneDrive)( [-(][^\\/]*)?|Google ?Drive|iCloud ?Drive|Mobile Documents|CloudStorage|Nextcloud|ownCloud)$/i;
const SYNC_MARKERS = [".stfolder", ".dropbox.cache"];

export function checkStateFolder({ stateDir }: Paths): Promise<Check> {
  const fix = `Make ${stateDir} a folder that you can write to, or set AGENT_BRIDGE_STATE to one.`;
  return check("state folder", fix, () => inspect(stateDir, fix));
}

async function inspect(stateDir: string, fix: string): Promise<Finding> {
  // If it is not there yet, what counts is where it would be made.
  const nearest = folderAndThoseAbove(stateDir).find((path) => existsSync(path)) ?? stateDir;
  const stats = statSync(nearest);
  if (!stats.isDirectory()) return failed(`${nearest} is not a folder.`, fix);
  accessSync(nearest, constants.W_OK | constants.X_OK);

  if (nearest === stateDir && process.platform !== "win32") {
    if (stats.uid !== process.getuid?.()) {
      const chown = `sudo chown -R "$USER" ${shellWord(stateDir)}`;
      return failed(`${stateDir} belongs to another user.`, `If it is meant to be yours: ${chown}`);
    }
    if (stats.mode & 0o077) {
      const chmod = `If it is Agent Bridge's alone: chmod 700 ${shellWord(stateDir)}`;
      return failed(`Other users have access to ${stateDir}.`, chmod);
    }
  }

  const { type, bavail, bsize } = statfsSync(nearest);
  const freeMb = Math.floor((bavail * bsize) / 1e6);
  if (freeMb < LOW_SPACE_MB) {
    const report = freeMb === 0 ? failed : warning;
    return report(`The disk of ${stateDir} has ${freeMb} MB free.`, "Make room on it.");
  }
  const risk = "where the database and the lock are not safe";
  const remote = await remoteDisk(nearest, type);
  if (remote) return warning(`${stateDir} is on a network disk (${remote}), ${risk}.`, MOVE);
  const synced = folderAndThoseAbove(realpathSync(nearest)).find(isSynced);
  if (synced) return warning(`${stateDir} is in the synced folder ${synced}, ${risk}.`, MOVE);
  return ok(`${stateDir} ${nearest === stateDir ? "is private" : "can be made"}, on a local disk.`);
}

async function remoteDisk(folder: string, type: number): Promise<string | undefined> {
  if (process.platform === "linux") return REMOTE_FILE_SYSTEMS.get(type >>> 0);
  if (process.platform === "win32") return folder.startsWith("\\\\") ? "a share" : undefined;
  const { stdout } = await attempt("/bin/df", ["-P", folder], {});
  return /^(\/\/\S+|[^\s/]+:\S*)/m.exec(stdout)?.[0];
}

function isSynced(folder: string): boolean {
  return SYNCED_NAME.test(folder) || SYNC_MARKERS.some((name) => existsSync(join(folder, name)));
}

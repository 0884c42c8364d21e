import { type FileHandle, lstat, open, readlink, realpath } from "node:fs/promises";
import path from "node:path";
import { credentialPaths } from "../host/credential-paths";
import { isInside, isInsideAny } from "../host/locations";
import { NO_LINKS, READ_WITHOUT_WAITING } from "../host/open-flags";
import { Reach } from "../host/reach";

/**
 * Opens a file that an agent named, if it lies in the workspace (a real path). The agent may be
 * changing links meanwhile, so what counts is the check of the file that was really opened.
 */
export async function openWorkspaceFile(
  workspace: string,
  named: string,
  protectedPaths: string[],
): Promise<FileHandle> {
  const real = await realpath(path.resolve(workspace, named));
  if (!isInside(real, workspace)) throw new Error(`it is outside the workspace ${workspace}`);
  if (isInsideAny(real, protectedPaths)) {
    throw new Error("it is one of Agent Bridge's own files");
  }
  if (!new Reach([workspace], credentialPaths()).includes(real)) {
    throw new Error("it lies among the user's credentials");
  }
  const file = await open(real, READ_WITHOUT_WAITING | NO_LINKS);
  try {
    await checkOpened(file, real);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

async function checkOpened(file: FileHandle, real: string): Promise<void> {
  const opened = await file.stat({ bigint: true });
  const listed = await lstat(real, { bigint: true });
  const location = await (process.platform === "linux"
    ? readlink(`/proc/self/fd/${file.fd}`)
    : realpath(real));
  if (location !== real || listed.dev !== opened.dev || listed.ino !== opened.ino) {
    throw new Error("it was replaced while it was being opened");
  }
  if (opened.isFile() && (opened.nlink > 1n || listed.nlink > 1n)) {
    throw new Error("it has another hard link, which may be outside the workspace");
  }
}

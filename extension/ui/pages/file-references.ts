import { realpath, stat } from "node:fs/promises";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { isInside } from "../../../daemon/host/locations";
import { BridgeError } from "../../../daemon/protocol/errors";

/**
 * The real path of a file that an agent has named, in the first of the folders that has it.
 * Neither "..", an absolute path nor a link leads out of them.
 */
export async function fileWithin(folders: string[], path: string): Promise<string> {
  for (const folder of folders) {
    const found = await fileIn(folder, path).catch(() => undefined);
    if (found) return found;
  }
  const places = folders.length > 0 ? folders.join(" or ") : "this work's folders";
  throw new BridgeError("not_found", `There is no file "${path}" in ${places}.`);
}

/**
 * Agents often give only the end of a path. That will do where it fits one file alone, and is not
 * the whole path of another file in the folders. A path may also start in the project's subfolder.
 */
export async function fileNamed<File extends { path: string }>(
  files: File[],
  named: string,
  folders: string[],
  subfolder = "",
): Promise<File | undefined> {
  const end = named.replace(/^\.\//, "");
  const at = (whole: string) => files.find(({ path }) => path === whole);
  const exact = at(end) ?? at(posix.join(subfolder, end));
  if (exact) return exact;
  if (await fileWithin(folders, named).catch(() => undefined)) return undefined;
  const fits = files.filter(({ path }) => path.endsWith(`/${end}`));
  return fits.length === 1 ? fits[0] : undefined;
}

/** A test's output names a file by its whole path, in whichever copy of the repository it ran. */
export function withoutRoot(roots: string[], path: string): string {
  const root = isAbsolute(path) && roots.find((each) => isInside(path, each));
  return root ? relative(root, path).replaceAll(sep, "/") : path;
}

async function fileIn(folder: string, path: string): Promise<string | undefined> {
  const root = await realpath(folder);
  const named = resolve(root, path);
  // Before it is looked at, since on Windows a look at another machine's path sends a login there.
  if (!isInside(named, root) && !isInside(named, folder)) return undefined;
  const real = await realpath(named);
  return isInside(real, root) && (await stat(real)).isFile() ? real : undefined;
}

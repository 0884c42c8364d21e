import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import type { UserRepository } from "../git/user-repository";
import { copyFolder, replaceInFiles } from "./copy";
import { hasRoomFor } from "./furnish";

const PACKAGE_FOLDERS = ["node_modules", "vendor"];

/**
 * Gives a fresh tree its own copy of the packages that are installed in the user's checkout, and
 * none of what was built there. `missing` says in words what could not be copied.
 */
export async function copyInstalledPackages(user: UserRepository, root: string) {
  const ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const holdsPackages = (path: string) =>
    PACKAGE_FOLDERS.includes(basename(path)) || existsSync(join(user.root, path, "pyvenv.cfg"));
  const folders = (await user.git.fields(ignored))
    .filter((entry) => entry.endsWith("/"))
    .map((entry) => entry.slice(0, -1))
    .filter((path) => holdsPackages(path) && existsSync(join(root, dirname(path))))
    .filter((path) => hasRoomFor(root, path));
  const missing: string[] = [];
  for (const path of folders) {
    try {
      await copyFolder(join(user.root, path), join(root, path));
      // Otherwise an editable install would load the user's sources, and not the tree's.
      await replaceInFiles(root, [path], new Map([[user.root, root]]));
    } catch {
      await removeFolder(join(root, path));
      missing.push(`${path} could not be copied. Have the agent install those packages.`);
    }
  }
  return { folders, missing };
}

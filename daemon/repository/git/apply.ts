import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { type Folder, ifReachable, withParent } from "../files/folder";
import { confinedPath, foldersAbove } from "../files/paths";
import { toDisk } from "./attributes";
import { MODE, type Version } from "./commit-reader";
import type { PrivateRepository } from "./private-repository";

export interface Target {
  path: string;
  /** Null to remove the file. */
  version: Version | null;
  /** What is there now is in no commit, so it is set aside rather than overwritten. */
  unsaved: boolean;
}

/** Makes files match their versions, with the same confinement as an agent's own writes. */
export async function applyVersions(
  tree: { root: string; displacedDir: string },
  { commits, attributes }: PrivateRepository,
  targets: Target[],
): Promise<void> {
  const blobs = await commits.blobs(targets.flatMap(({ version }) => version?.id ?? []));
  const treatmentOf = await attributes.of(targets.map(({ path }) => path));
  const at = (path: string, create: boolean, use: (folder: Folder, name: string) => void) =>
    withParent(tree.root, confinedPath(tree.root, path), { create }, use);
  const setAside = (folder: Folder, name: string) => {
    if (!folder.stat(name)) return;
    const place = join(tree.displacedDir, randomUUID());
    fs.mkdirSync(place, { recursive: true });
    folder.at(name, (from) => fs.renameSync(from, join(place, name)));
  };

  for (const { path, unsaved } of targets.filter(({ version }) => !version)) {
    // The file may be gone already, and a folder that is not empty simply stays.
    ifReachable(() => {
      at(path, false, unsaved ? setAside : (folder, name) => folder.at(name, fs.unlinkSync));
      for (const parent of foldersAbove(path).reverse()) {
        at(parent, false, (folder, name) => folder.at(name, fs.rmdirSync));
      }
    });
  }

  for (const { path, version, unsaved } of targets) {
    const content = version && blobs.get(version.id);
    if (!content) continue;
    for (const parent of foldersAbove(path)) {
      at(parent, true, (folder, name) => {
        if (folder.stat(name)?.isDirectory() === false) setAside(folder, name);
      });
    }
    at(path, true, (folder, name) => {
      const existing = folder.stat(name);
      if (existing && (unsaved || existing.isDirectory())) setAside(folder, name);
      if (version.mode === MODE.link) {
        if (folder.stat(name)) folder.at(name, fs.unlinkSync);
        folder.at(name, (link) => fs.symlinkSync(content, link));
      } else {
        const mode = version.mode === MODE.executable ? 0o777 : 0o666;
        folder.replace(name, toDisk(content, treatmentOf(path)), mode);
      }
    });
  }
}

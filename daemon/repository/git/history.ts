import { constants } from "node:fs";
import { copyFile, link, mkdir, mkdtemp, readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import { sha256 } from "../../host/sha256";
import type { CommitStore } from "../snapshots/store";
import { isFullId } from "./git";
import type { PrivateRepository } from "./private-repository";

const MAX_CACHED_PACKS = 40;

/** Where a branch is taken to have started, if the user does not say. */
export const USUAL_TRUNKS = ["origin/HEAD", "main", "master", "origin/main", "origin/master"];

/**
 * Gives a repository `commit`, its history and the tags in it, and no other object: commands can
 * read them all, and the user's own store also holds their stashes and other branches.
 */
export async function copyHistory(store: CommitStore, to: PrivateRepository, commit: string) {
  const { user } = store;
  const landmarks = await sharedLandmarks(store, commit);
  const mayLackFiles = await user.isPartial();
  // A partial clone gains files as it is used, so a pack of it goes stale.
  const known = mayLackFiles ? [] : await linkCachedPacks(store, to, landmarks);

  const newest = landmarks.at(-1);
  const format = "--format=%(objectname) %(refname)";
  const tags = newest
    ? await user.git.bytes(["for-each-ref", `--merged=${newest}`, format, "refs/tags"])
    : "";
  const tagIds = tags.toString().match(/^\w+/gm) ?? [];
  const wanted = [commit, ...tagIds];
  await to.copyObjects(store.repository.objectsDir, { wanted, known, mayLackFiles });
  // Builds take their version from `git describe`.
  await writeFile(join(to.dir, "packed-refs"), tags);
}

/** Where `commit` leaves the trunk, and then where it leaves the user's checkout. */
async function sharedLandmarks({ user, git }: CommitStore, commit: string): Promise<string[]> {
  async function forkFrom(names: string[]): Promise<string[]> {
    for (const name of names) {
      const tip = await user.git.resolveCommit(name);
      const fork = tip && (await git.ask(["merge-base", tip, commit]));
      if (fork) return [fork];
    }
    return [];
  }
  const own = (await user.git.resolveCommit(commit)) ? [commit] : await forkFrom(["HEAD"]);
  return [...new Set([...(await forkFrom(USUAL_TRUNKS)), ...own])];
}

/**
 * Each cached pack holds a commit's history, less that of the older packs beneath it. So the packs
 * of a commit's ancestors add up to a part of its history, and to nothing else.
 */
async function linkCachedPacks(store: CommitStore, to: PrivateRepository, landmarks: string[]) {
  const depth = sha256(await store.repository.shallowCommits()).slice(0, 8);
  const cache = join(store.cacheDir, `history-${depth}`);
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const cached = (await readdir(cache)).filter(isFullId);
  const packs = join(to.objectsDir, "pack");
  const linked: string[] = [];

  for (const landmark of landmarks) {
    for (const tip of cached.filter((each) => !linked.includes(each))) {
      if (!(await store.git.isAncestor(tip, landmark))) continue;
      await share(join(cache, tip), packs, await readdir(join(cache, tip)));
      linked.push(tip);
    }
    if (linked.includes(landmark)) continue;
    if (cached.length >= MAX_CACHED_PACKS) break;

    const known = await commitsBeneath(store, landmark, linked);
    const names = await to.copyObjects(store.repository.objectsDir, { wanted: [landmark], known });
    const draft = await mkdtemp(join(cache, "draft-"));
    await share(packs, draft, names);
    // Another run may have cached the same commit meanwhile.
    await rename(draft, join(cache, landmark)).catch(() => removeFolder(draft));
    linked.push(landmark);
  }
  return linked;
}

async function commitsBeneath({ git }: CommitStore, commit: string, candidates: string[]) {
  const beneath = [];
  for (const each of candidates) if (await git.isAncestor(each, commit)) beneath.push(each);
  return beneath;
}

/** Packs never change, so a second name does for a copy where the file system has those. */
async function share(from: string, to: string, names: string[]): Promise<void> {
  for (const name of names) {
    const [source, target] = [join(from, name), join(to, name)];
    if ((await readdir(to)).includes(name)) continue;
    await link(source, target).catch(() => copyFile(source, target, constants.COPYFILE_FICLONE));
  }
}

// A checkout of one commit for an agent to work in, with a private repository of its own.
import { mkdir, realpath } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { copyInstalledPackages } from "../environment/users-packages";
import { PrivateRepository } from "../git/private-repository";
import { StateFile } from "../git/state";
import { UserRepository } from "../git/user-repository";
import { fill, REPOSITORY_FOLDER } from "../git/workspace";
import { Worktree } from "../git/worktree";
import type { Files } from "./own-change";
import { looksSecret } from "./secrets";
import { CommitStore } from "./store";

const TREE = "files";

interface Checkout {
  dir: string;
  /** A folder in the user's checkout. */
  source: string;
  commit: string;
  /** It is a thread's worktree, and not for one turn. */
  lasts?: boolean;
}

/** The commit that `ref` names now, and where `source` would be below a checkout's `dir`. */
export async function resolveRef(source: string, ref: string) {
  const { root, git } = await UserRepository.open(source);
  const commit = await git.resolveCommit(ref);
  if (!commit) {
    throw invalidInput(`"${ref}" names no commit in ${root}. Give a branch, a tag or a commit id.`);
  }
  const subfolder = relative(root, await realpath(source)).replaceAll(sep, "/");
  if ((await git.ask(["cat-file", "-t", `${commit}:${subfolder}`])) !== "tree") {
    throw invalidInput(`${ref} has no folder ${subfolder}. Name one that it has, such as ${root}.`);
  }
  return { commit, folder: join(TREE, subfolder) };
}

/** Resolves to what it lacks, in words. One that is there already is left as it is. */
export async function layOutRef(stateDir: string, { dir, source, commit, lasts }: Checkout) {
  if (StateFile.read(dir)?.current.stage === "ready") return [];
  const store = await CommitStore.open(stateDir, source);
  const { user } = store;
  if (!(await user.git.resolveCommit(commit))) {
    throw invalidInput(`${user.root} no longer has the commit ${commit}. Start a new thread.`);
  }
  await removeFolder(dir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const state = StateFile.create(dir, { id: "checkout", userRoot: user.root, base: commit });
  const repository = await PrivateRepository.create(join(dir, REPOSITORY_FOLDER), user);
  await fill(repository, state, store);
  const tree = new Worktree(TREE, repository, state);
  await tree.checkOut();
  const packages = lasts ? await copyInstalledPackages(user, tree.root) : undefined;
  state.update({ stage: "ready", setUpPaths: packages?.folders ?? [] });
  const lacking = state.current.extras.missing.map(({ message }) => message);
  return [...lacking, ...(packages?.missing ?? [])];
}

/** Its files as they are, as a commit in the store. */
export async function filesOfCheckout(
  store: CommitStore,
  { dir, commit: head }: Checkout,
): Promise<Files> {
  const state = StateFile.read(dir);
  if (state?.current.stage !== "ready") return { head, commit: head, leftOut: [] };
  const repository = new PrivateRepository(join(dir, REPOSITORY_FOLDER));
  const { commit, leftOut } = await new Worktree(TREE, repository, state).snapshot();
  await store.repository.copyObjects(repository.objectsDir, { wanted: [commit], known: [head] });
  return withoutNewSecrets(store, { head, commit, leftOut });
}

/** An agent may copy the user's `.env` in, to run the tests. */
async function withoutNewSecrets({ commits, repository }: CommitStore, files: Files) {
  const added = (await commits.differences(files.head, files.commit)).flatMap(
    ({ path, before, after }) => (after && !before ? [{ path, id: after.id }] : []),
  );
  const blobs = await commits.blobs(added.map(({ id }) => id));
  const secrets = added.filter(({ path, id }) => looksSecret(path, blobs.get(id) ?? Buffer.of()));
  const removals = secrets.map(({ path }) => ({ path, deleted: true as const }));
  const leftOut = secrets.map(({ path }) => ({ path, reason: "it looks like a secret" }));
  return {
    head: files.head,
    commit: await repository.withEdits(files.commit, removals),
    leftOut: [...files.leftOut, ...leftOut],
  };
}

/** Whether it holds changed or new files that are not ignored, or a commit or stash of its own. */
export async function holdsWork({ dir, commit }: Checkout, savedTree?: string): Promise<boolean> {
  const state = StateFile.read(dir);
  if (state?.current.stage !== "ready") return false;
  const repository = new PrivateRepository(join(dir, REPOSITORY_FOLDER));
  const { git } = repository;
  try {
    const snapshot = await new Worktree(TREE, repository, state).snapshot();
    const isSaved = savedTree !== undefined && savedTree === (await git.treeOf(snapshot.commit));
    if (snapshot.leftOut.length > 0 || (snapshot.commit !== commit && !isSaved)) return true;
    return (await git.text(["rev-list", "-1", "--all", "--reflog", `^${snapshot.commit}`])) !== "";
  } catch (error) {
    if (error instanceof BridgeError && error.code === "too_large") return true;
    throw error;
  }
}

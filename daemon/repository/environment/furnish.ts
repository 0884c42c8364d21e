// Gives a tree its copy of an installation, and of what the user has granted.
import fs from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { KeyedQueue } from "../../host/keyed-queue";
import { namesIn } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import { hashOf } from "../../host/sha256";
import { Project } from "../commands/project";
import { rebuildCommand } from "../commands/rebuild";
import { ifReachable, withParent } from "../files/folder";
import { confinedPath, isGitName } from "../files/paths";
import type { Worktree } from "../git/worktree";
import { copyFolder, replaceInFiles } from "./copy";
import type { Downloads } from "./downloads";
import type { Installation } from "./installations";
import type { Shell } from "./shell";

export interface Environment {
  installation: Installation;
  downloads: Downloads;
}

/** A cache is never copied while it is being replaced. */
const copying = new KeyedQueue();

/** False if something is there already, or if a link on the way would lead out of the tree. */
export function hasRoomFor(root: string, path: string): boolean {
  const isFree = () =>
    withParent(root, path, { create: true }, (folder, name) => !folder.stat(name));
  return ifReachable(isFree) ?? false;
}

/** For a tree in which nothing has run. */
export async function addGrants(shell: Shell, tree: Worktree): Promise<void> {
  const { checkout } = shell;
  for (const path of shell.settings().grants.copy.map((given) => confinedPath(checkout, given))) {
    const source = join(checkout, path);
    if (path === "" || !fs.existsSync(source) || !hasRoomFor(tree.root, path)) continue;
    const copy = join(tree.root, path);
    await copyFolder(await realpath(source), copy);
    for (const name of namesIn(copy).filter(isGitName)) await removeFolder(join(copy, name));
    await relocate(tree.root, [path], checkout, await shell.seenAt(tree));
  }
  for (const { path, target } of await shell.lentTo(tree)) {
    if (hasRoomFor(tree.root, path)) fs.symlinkSync(target, join(tree.root, path));
  }
}

/**
 * Lends `use` a fresh checkout with the dependencies, and nothing that was built from the sources.
 * Its sources are newer than any build cache in it, so no tool takes them for built.
 */
export function withInstalledTree<T>(
  shell: Shell,
  { installation, downloads }: Environment,
  commit: string,
  use: (tree: Worktree) => Promise<T>,
): Promise<T> {
  const { paths, madeAt } = installation.record;
  return shell.workspace.withFreshTree(commit, async (tree) => {
    const missing = paths.filter((path) => hasRoomFor(tree.root, path));
    await installation.copyTo(tree.root, missing);
    await relocate(tree.root, missing, madeAt, await shell.seenAt(tree));
    await addGrants(shell, tree);
    await copying.run(downloads.dir, () => downloads.copyTo(tree.cachesDir));
    return use(tree);
  });
}

/** Keeps what the base's tests compiled, which is mostly dependencies, for the trees to come. */
export async function keepBuildCaches(shell: Shell, environment: Environment, tree: Worktree) {
  const { installation, downloads } = environment;
  await copying.run(downloads.dir, async () => {
    await downloads.takeBack(tree.cachesDir);
    if (installation.record.madeAt !== (await shell.seenAt(tree))) return;
    for (const path of await tree.untracked()) {
      const isCargos =
        basename(path) === "target" && fs.existsSync(join(tree.root, path, ".rustc_info.json"));
      if (isCargos) await installation.adopt(tree.root, path);
    }
  });
}

/** What the base's tests leave behind is no part of a change when an agent runs them too. */
export async function holdOutProducts({ workspace: { state } }: Shell, tree: Worktree) {
  const products = await tree.untracked();
  state.update({ setUpPaths: [...new Set([...state.current.setUpPaths, ...products])] });
}

/** All that has to run before the tests of `commit`. Null if nothing does. */
export async function buildCommandFor(shell: Shell, { installation }: Environment, commit: string) {
  const { setup, build, folder } = shell.settings().commands;
  const project = await Project.of(shell.workspace.commits, commit, folder);
  const again = setup && installation.record.rebuilds ? await rebuildCommand(setup, project) : null;
  return inSequence([again, build]);
}

/** Each in a shell of its own, so that a `cd` in one does not move the next. */
function inSequence(commands: (string | null)[]): string | null {
  const steps = commands.filter((command): command is string => Boolean(command));
  return steps.length > 1 ? steps.map((step) => `(\n${step}\n)`).join(" && ") : (steps[0] ?? null);
}

export async function rebuildOffline(
  shell: Shell,
  tree: Worktree,
  downloads: Downloads,
  command: string,
  signal: AbortSignal,
) {
  const provisions = await downloads.forTests(tree.cachesDir);
  return shell.run({ purpose: "build", tree, command, provisions, signal });
}

/**
 * For a tree that an agent works in, before its first command. All is made in a fresh checkout of
 * its files and then moved over, since the agent may go on editing meanwhile.
 */
export async function furnish(
  shell: Shell,
  environment: Environment,
  tree: Worktree,
  signal: AbortSignal,
) {
  const { state } = shell.workspace;
  const { installation, downloads } = environment;
  const { commands, grants } = shell.settings();
  const key = hashOf([installation.dir, installation.record.createdAt, commands, grants]);
  if (state.current.furnished?.[tree.name] === key) return;

  const { commit } = await tree.snapshot();
  await withInstalledTree(shell, environment, commit, async (fresh) => {
    const build = await buildCommandFor(shell, environment, commit);
    // If it fails, the agent's own command will show why.
    if (build) await rebuildOffline(shell, fresh, downloads, build, signal);
    if (signal.aborted) return;
    const paths = await fresh.untracked();
    await relocate(fresh.root, paths, await shell.seenAt(fresh), await shell.seenAt(tree));

    const earlier = state.current.setUpPaths;
    state.update({ setUpPaths: [...new Set([...earlier, ...paths])] });
    const discarded = join(fresh.cachesDir, "replaced");
    await mkdir(discarded);
    for (const [index, path] of paths.entries()) {
      moveInto(
        tree.root,
        path,
        join(fresh.root, path),
        earlier.includes(path) && join(discarded, String(index)),
      );
    }
    await removeFolder(discarded);
    await removeFolder(tree.cachesDir);
    fs.renameSync(fresh.cachesDir, tree.cachesDir);
    state.update({ furnished: { ...state.current.furnished, [tree.name]: key } });
  });
}

/** What is in the way stays, unless there is a place to put it. */
function moveInto(root: string, path: string, source: string, placeForOld: string | false): void {
  ifReachable(() => {
    withParent(root, path, { create: true }, (folder, name) => {
      if (folder.stat(name) && placeForOld)
        folder.at(name, (old) => fs.renameSync(old, placeForOld));
      if (!folder.stat(name)) folder.at(name, (place) => fs.renameSync(source, place));
    });
  });
}

/** Scripts in a virtualenv, and build files, name the folder in which they were made. */
function relocate(root: string, paths: string[], from: string, to: string): Promise<void> {
  return replaceInFiles(root, paths, new Map(from === to ? [] : [[from, to]]));
}

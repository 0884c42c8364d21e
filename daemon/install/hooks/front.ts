// Points Git at a folder of ours, whose hooks call the user's own. None of their hooks is moved or
// edited, so it works the same beside husky, a tracked folder or a global one, and outlasts their
// being installed again.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import type { Environment } from "../../host/paths";
import { BridgeError } from "../../protocol/errors";
import { FRONT_FOLDER, hooksFolders, REVIEW_HOOKS } from "../../repository/git/hooks-folder";
import type { UserRepository } from "../../repository/git/user-repository";
import { ownershipOf } from "../own-file";
import { attempt, run } from "../run-program";
import { FRONT_SCRIPT } from "./scripts";

const USUAL_HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit
  prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge pre-push
  pre-auto-gc post-rewrite`.split(/\s+/);
/** These run very often, or change what Git does just by being there. */
const RARE_HOOKS = `reference-transaction post-index-change sendemail-validate pre-receive update
  proc-receive post-receive post-update push-to-checkout p4-changelist p4-prepare-changelist
  p4-post-changelist p4-pre-submit`.split(/\s+/);

/** Git would run no hook at all from a path that has gone, so a checkout that was moved has a second. */
function includesOf(user: UserRepository) {
  const moved = `${REVIEW_HOOKS}/moved.gitconfig`;
  const withSlashes = (name: string) => user.sharedPath(name).replaceAll(sep, "/");
  return [
    { key: "includeIf.gitdir:**/.git.path", file: moved, hooksPath: `.git/${FRONT_FOLDER}` },
    {
      key: "include.path",
      file: withSlashes(`${REVIEW_HOOKS}/in-place.gitconfig`),
      hooksPath: withSlashes(FRONT_FOLDER),
    },
  ];
}

function configure(user: UserRepository, ...args: string[]): string[] {
  return ["config", "--file", user.sharedPath("config"), ...args];
}

export async function addFront(user: UserRepository, env: Environment): Promise<void> {
  const { own } = await hooksFolders(user);
  const folder = user.sharedPath(FRONT_FOLDER);
  mkdirSync(folder, { recursive: true });
  const inUse = RARE_HOOKS.filter((name) => existsSync(join(own, name)));
  for (const file of [...USUAL_HOOKS, ...inUse].map((name) => join(folder, name))) {
    if (ownershipOf(file) !== "theirs") writeFileSync(file, FRONT_SCRIPT, { mode: 0o755 });
  }
  await removeIncludes(user, env);
  for (const { key, file, hooksPath } of includesOf(user)) {
    const path = join(dirname(folder), basename(file));
    await run("git", ["config", "--file", path, "core.hooksPath", hooksPath], env);
    await run("git", configure(user, "--add", key, file), env);
  }
}

/** Resolves to the hooks that something else has put into our folder, which stay there. */
export async function removeFront(user: UserRepository, env: Environment): Promise<string[]> {
  await removeIncludes(user, env);
  const folder = user.sharedPath(FRONT_FOLDER);
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const foreign = files.filter((file) => ownershipOf(file) === "theirs");
  for (const file of files) if (!foreign.includes(file)) rmSync(file);
  return foreign;
}

/** The user's hooks of a rare kind that have come since, and that Git therefore does not find. */
export async function hooksLeftBehind(user: UserRepository): Promise<string[]> {
  const { own, inUse } = await hooksFolders(user);
  return RARE_HOOKS.filter((name) => existsSync(join(own, name)) && !existsSync(join(inUse, name)));
}

export async function isInFront(user: UserRepository, hook: string): Promise<boolean> {
  const { inUse } = await hooksFolders(user);
  return inUse === user.sharedPath(FRONT_FOLDER) && ownershipOf(join(inUse, hook)) === "ours";
}

async function removeIncludes(user: UserRepository, env: Environment): Promise<void> {
  const ours = `(^|/)${REVIEW_HOOKS}/(moved|in-place)\\.gitconfig$`;
  for (const { key } of includesOf(user)) {
    if (!(await attempt("git", configure(user, "--get", key, ours), env)).ok) continue;
    const { ok, problem } = await attempt("git", configure(user, "--unset-all", key, ours), env);
    if (!ok) throw new BridgeError("conflict", problem);
  }
}

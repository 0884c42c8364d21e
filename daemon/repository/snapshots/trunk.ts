// Where a branch is taken to have started, if the user does not say.
import { invalidInput, option, wording } from "../../protocol/errors";
import type { UserRepository } from "../git/user-repository";

const TRUNK_NAMES = ["main", "master", "develop", "development", "dev", "trunk"];
const REMOTE = "refs/remotes/";
const LOCAL = "refs/heads/";

export interface Branches {
  all: string[];
  /** By remote, `origin` first: the full name of its default branch. */
  remoteTrunks: string[];
  localTrunk: string | undefined;
}

export async function readBranches({ git }: UserRepository): Promise<Branches> {
  const [listing, configured, remotes] = await Promise.all([
    git.text(["for-each-ref", "--format=%(refname) %(symref)", LOCAL, REMOTE]),
    git.ask(["config", "init.defaultBranch"]),
    git.text(["remote"]),
  ]);
  const rows = listing.split("\n").filter(Boolean);
  const targets = new Map(rows.map((row) => row.split(" ") as [string, string]));
  const names = [...TRUNK_NAMES, ...(configured ? [configured] : [])];
  const trunkIn = (prefix: string) =>
    targets.get(`${prefix}HEAD`) ||
    names.map((name) => prefix + name).find((ref) => targets.has(ref));
  const originFirst = new Set(["origin", ...remotes.split("\n")]);
  return {
    all: [...targets.keys()],
    remoteTrunks: [...originFirst].flatMap((remote) => trunkIn(`${REMOTE}${remote}/`) ?? []),
    localTrunk: trunkIn(LOCAL),
  };
}

/** The last commit of `head` that is on `base` or, without one, on the trunk. */
export async function forkPoint(user: UserRepository, head: string, base?: string) {
  const { git, root } = user;
  for (const name of base === undefined ? await trunksOf(user) : [base]) {
    const tip = await git.resolveCommit(name);
    const fork = tip && (await git.ask(["merge-base", tip, head]));
    if (fork) return fork;
  }
  const isUnknown = base !== undefined && !(await git.resolveCommit(base));
  const what = base === undefined ? "No default branch shares" : `"${base}" shares no`;
  const problem = isUnknown
    ? `There is no branch or commit "${base}" in ${root}.`
    : `${what} history with ${head.slice(0, 10)} in ${root}.`;
  throw invalidInput(
    (await isShallow(user))
      ? `${problem} ${FETCH_HISTORY}`
      : wording`${problem} Say where the branch starts with ${option("base")}, or review only your working files with ${option("uncommitted")}.`,
  );
}

export const FETCH_HISTORY =
  'The clone is shallow: get the base and its history, as with "git fetch --unshallow".';

export async function isShallow({ git }: UserRepository): Promise<boolean> {
  return (await git.text(["rev-parse", "--is-shallow-repository"])) === "true";
}

/** A remote's comes first, so that commits on the trunk itself count until they are pushed. */
async function trunksOf(user: UserRepository): Promise<string[]> {
  const { all, remoteTrunks, localTrunk } = await readBranches(user);
  const usual = [...remoteTrunks, ...(localTrunk ? [localTrunk] : [])];
  if (usual.length > 0) return usual;
  // The only branch there is must be the trunk, whatever its name. A shallow clone hides the others.
  const names = new Set(all.map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "")));
  return names.size === 1 && !(await isShallow(user)) ? all.toReversed() : [];
}

import type { Git } from "./git";
import type { UserRepository } from "./user-repository";

const MADE_HERE =
  /^(commit|revert|(rebase|pull)[^:]* \((pick|reword|squash|fixup|continue)\):(?! Fast-forward)|(merge|pull)[^:]*: Merge made)/;
const REMOTE_TRUNKS = ["origin", "upstream"].flatMap((remote) =>
  ["HEAD", "main", "master"].map((name) => `refs/remotes/${remote}/${name}`),
);
const LOCAL_TRUNKS = ["refs/heads/main", "refs/heads/master"];

/**
 * Whether the user works on this project, and has written all that `head` adds to its trunk.
 * Anyone can put any author on a commit, so it goes by this checkout's own log of what it made.
 */
export async function isOwnCode({ git }: UserRepository, head: string): Promise<boolean> {
  const format = "--format=%H%x00%ae%x00%ce%x00%gs";
  const log = (await git.ask(["log", "--walk-reflogs", "--branches", format, "HEAD", "--"])) ?? "";
  const written = log
    .split("\n")
    .map((line) => line.split("\0"))
    .filter(([, author, committer, how = ""]) => author === committer && MADE_HERE.test(how))
    .map(([commit]) => commit);
  if (written.length === 0) return false;

  const known = (await trunksOf(git)).map((commit) => `^${commit}`);
  const added = await git.text(["rev-list", head, ...known]);
  return added.split("\n").every((commit) => commit === "" || written.includes(commit));
}

/** A local branch counts only where there is no other: anything may have been fetched into it. */
async function trunksOf(git: Git): Promise<string[]> {
  const existing = async (refs: string[]) =>
    (await Promise.all(refs.map((ref) => git.resolveCommit(ref)))).filter((id) => id !== undefined);
  const remote = await existing(REMOTE_TRUNKS);
  return remote.length > 0 ? remote : (await existing(LOCAL_TRUNKS)).slice(0, 1);
}

/** Of the uncommitted work on `head`, which during a merge or a pick holds another commit's code. */
export async function isOwnWork(user: UserRepository, head: string): Promise<boolean> {
  const incoming = ["MERGE_HEAD", "CHERRY_PICK_HEAD"].map((name) => user.git.resolveCommit(name));
  for (const commit of [head, ...(await Promise.all(incoming))]) {
    if (commit && !(await isOwnCode(user, commit))) return false;
  }
  return true;
}

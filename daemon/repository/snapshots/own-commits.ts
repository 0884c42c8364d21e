// Commits that only the store has. The same content always gives the same id.
import { devNull } from "node:os";
import type { CommitStore } from "./store";

/** Stands in for the parent of a first commit, and for the HEAD of a repository that has none. */
export async function emptyCommit(store: CommitStore): Promise<string> {
  const tree = await store.git.text(["hash-object", "-w", "-t", "tree", devNull]);
  return dated(store, "@0 +0000").commitTree({ tree, parents: [], message: "Nothing" });
}

/** `head` itself if it has that tree. */
export async function commitOn(store: CommitStore, head: string, tree: string): Promise<string> {
  if (tree === (await store.git.treeOf(head))) return head;
  const date = await store.git.text(["log", "-1", "--format=@%cd", "--date=raw", head]);
  const commit = { tree, parents: [head], message: "Uncommitted changes" };
  return dated(store, date).commitTree(commit);
}

function dated({ git }: CommitStore, date: string) {
  return git.with({ env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } });
}

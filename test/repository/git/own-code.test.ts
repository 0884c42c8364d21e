import { expect, test } from "vitest";
import { isOwnCode } from "../../../daemon/repository/git/own-code";
import { UserRepository } from "../../../daemon/repository/git/user-repository";
import { TestRepository } from "../../support/git-repository";

/** As if fetched: this checkout's log does not say that it made the commit. */
function fetched(repo: TestRepository, ...parents: string[]): string {
  return repo.git("commit-tree", "-m", "Theirs", ...parents.flatMap((id) => ["-p", id]), "HEAD:");
}

const merging = (repo: TestRepository, commit: string, how = "--no-ff") =>
  repo.git("merge", how, "--no-edit", commit) && "HEAD";

test.each<[string, boolean, (repo: TestRepository) => string]>([
  ["a commit that was made here", true, (repo) => repo.commit({ "b.txt": "b" })],
  [
    "a merge of the remote's trunk",
    true,
    (repo) => {
      repo.git("update-ref", "refs/remotes/origin/main", fetched(repo, "HEAD"));
      repo.commit({ "b.txt": "b" });
      return merging(repo, "origin/main");
    },
  ],
  ["a fetched commit", false, (repo) => fetched(repo, "HEAD")],
  ["a fetched merge of the trunk's own commits", false, (repo) => fetched(repo, "HEAD", "HEAD~")],
  ["a fetched commit, merged into main", false, (repo) => merging(repo, fetched(repo, "HEAD"))],
  ["the same by fast-forward", false, (repo) => merging(repo, fetched(repo, "HEAD"), "--ff")],
  [
    "a fetched branch named master",
    false,
    (repo) => {
      repo.git("branch", "master", fetched(repo, "HEAD"));
      return "master";
    },
  ],
])("whether %s is the user's own code", async (_name, isOwn, make) => {
  const repo = new TestRepository({ "a.txt": "a" });
  repo.git("update-ref", "refs/remotes/origin/main", repo.commit({ "a.txt": "A" }));
  const head = repo.git("rev-parse", make(repo));
  expect(await isOwnCode(await UserRepository.open(repo.root), head)).toBe(isOwn);
});

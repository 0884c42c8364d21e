import { delimiter, join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { AsUser } from "../../../daemon/repository/adoption/as-user";
import { findForge, openPullRequest } from "../../../daemon/repository/adoption/pull-request";
import { readText, writeScripts } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { emptyHome } from "../git/fixture";
import { project } from "./fixture";

beforeEach(emptyHome);

const ADDRESS = "https://gitlab.example.test/shop/-/merge_requests/3";

test("a GitLab remote gets its branch, and a stand-in for glab a text with no quick action", async () => {
  const { repo, store } = await project({ a: "" });
  const folder = scratchFolder();
  writeScripts(folder, { glab: `printf '%s|' "$@" > "${folder}/asked"\necho ${ADDRESS}` });
  repo.git("init", "-q", "--bare", join(folder, "remote"));
  repo.git("remote", "add", "origin", "https://gitlab.example.test/someone/shop.git");
  repo.git("remote", "set-url", "--push", "origin", join(folder, "remote"));
  repo.git("branch", "fix");

  const asUser = new AsUser(repo.root, { PATH: folder + delimiter + process.env.PATH });
  const request = { branch: "fix", title: "Mend it", body: "Done.\n/merge" };
  expect(await openPullRequest(asUser, await findForge(store.user, asUser), request)).toBe(ADDRESS);
  expect(readText(folder, "asked")).toBe(
    "mr|create|--source-branch=fix|--description=Done.\n /merge|--yes|--title=Mend it|",
  );
  expect(repo.git("-C", join(folder, "remote"), "branch", "--list")).toContain("fix");
});

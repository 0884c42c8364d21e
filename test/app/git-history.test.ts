import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gitHistory } from "../../daemon/app/git-history";
import { TestRepository } from "../support/git-repository";

test("it shows the workspace's own history, and runs nothing that the repository names", async () => {
  const repo = new TestRepository();
  repo.commit(
    { "api/a.txt": "inside", "b.txt": "beside", ".gitattributes": "* diff=x" },
    "Add both",
  );
  const mark = join(repo.root, "ran");
  repo.git("config", "diff.x.textconv", `touch ${mark}; cat`);
  const log = (args: object) => gitHistory.call(join(repo.root, "api"), { patch: true, ...args });

  const { text } = await log({});
  expect(text).toMatch(/Add both.*\+inside/s);
  expect(text).not.toContain("beside");
  const strays = [
    { path: "../b.txt" },
    { revisions: "HEAD:b.txt" },
    { revisions: `--output=${mark}` },
  ];
  for (const args of strays) expect((await log(args)).isError).toBe(true);
  expect(existsSync(mark)).toBe(false);

  vi.stubEnv("HOME", repo.root);
  expect((await log({})).isError).toBe(true);
});

import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { DESCRIPTION, NODE_PROJECT, nodeTest } from "../../support/coding-script";
import { TestRepository } from "../../support/git-repository";
import { ownChat, preparedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { seatModule } from "./seat-module";

test.skipIf(lacks("bwrap"))(
  "a configured repository is changed from chat, with a consent given there",
  async () => {
    const failing = { "old.test.mjs": nodeTest("adds one", "assert.equal(add(1, 1), 2)") };
    const repo = new TestRepository({ ...NODE_PROJECT.files, ...failing });
    const rig = await ownChat({
      config: { repositories: { [repo.root]: { test: "node --test" } } },
    });
    const module = seatModule(rig.bridge.home);
    for (const agent of [rig.one, rig.two]) agent.behave({ module });

    const root = rig.server.dm(
      rig.server.ada,
      `!collab --mode coding --repository “${basename(repo.root)}” Fix add()`,
    );
    expect((await rig.answerTo(root)).message).toMatch(
      /fail before any change[^]*adds one[^]*\$ node --test[^]*Reply `yes` or `no`/,
    );
    expect(await rig.ask("hmm", root)).toContain('"yes" alone, or "no"');
    await rig.ask("Yes", root);

    const result = await rig.answerTo(root, "Both agents approved");
    expect(result.message).toMatch(
      /2 files changed, \+6 −1; the test command is `node --test`[^]*Its tests passed[^]*!collab adopt/,
    );
    expect(rig.server.filesOf(result)).toEqual({ "final.md": DESCRIPTION });
  },
);

test("a repository outside the agent's folders is refused, also by a link or through a subfolder", async () => {
  const repo = new TestRepository({ ...NODE_PROJECT.files, "docs/a.md": "a" });
  const rig = await preparedChat();
  rig.bridge.env.TWO_WORKDIR = join(repo.root, "docs");
  const workdir = join(rig.bridge.paths.workspacesDir, "one");
  mkdirSync(workdir, { recursive: true });
  symlinkSync(repo.root, join(workdir, "link"));
  await rig.connect();

  for (const options of [`"${repo.root}"`, "link", ". --initiator two", "missing"]) {
    const reply = await rig.ask(`!collab --repository ${options} Fix add()`);
    expect(reply).toContain("is not a repository that chat may use");
  }
  const routine = `!routine add fix --every 1h --repository link --goal "Fix add()"`;
  expect(await rig.ask(routine)).toContain("is not a repository that chat may use");
  expect((await rig.bridge.json(["collaborations"])).collaborations).toEqual([]);
});

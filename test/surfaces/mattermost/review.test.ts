import { basename } from "node:path";
import { expect, test } from "vitest";
import { collaborationMethods as methods } from "../../../daemon/protocol/collaboration-api";
import { mattermostMethods } from "../../../daemon/protocol/mattermost-api";
import { NODE_PROJECT } from "../../support/coding-script";
import { readText, TestRepository, writeFiles } from "../../support/git-repository";
import { noticeOf } from "../../support/mattermost/notices";
import { preparedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { seatModule } from "./seat-module";

test.skipIf(lacks("bwrap"))(
  "a review's notice leads to a fix and a branch, once chat may use the repository",
  async () => {
    const repo = new TestRepository({ ...NODE_PROJECT.files, "add.mjs": "" });
    writeFiles(repo.root, NODE_PROJECT.files);
    const config: any = {};
    const rig = await (await preparedChat({ mattermost: { notify: "ada" }, config })).connect();
    const module = seatModule(rig.bridge.home);
    for (const agent of [rig.one, rig.two]) agent.behave({ module });

    const review = await rig.client.call(methods.start, { mode: "review", repository: repo.root });
    const { root } = await noticeOf(rig.server, review.id);
    expect(root.message).toContain("approved the list of findings, not the code");
    expect(root.message).toContain(
      "**P1 · add() subtracts**\n\nhigh · by reading · `add.mjs:1`\n\n`(a, b) => a - b`\n\n> add() subtracts, so add(1, 2) gives -1.",
    );
    expect(root.message).toContain("It covers the uncommitted changes");
    const refusal = "is not a repository that chat may use";
    expect(await rig.ask("!collab --from", root)).toContain(refusal);
    expect(await rig.ask(`!collab --from ${review.id}`)).toContain(refusal);
    expect(await rig.ask("!collab adopt", root)).toContain(refusal);
    expect(await rig.ask("!collab diff", root)).toContain(refusal);

    config.repositories = { [repo.root]: { test: "node --test" } };
    rig.configure();
    await rig.client.call(mattermostMethods.reconnect, {});
    expect(await rig.ask("!collab dismiss p1 It is meant.", root)).toContain("P1 is dismissed");
    expect(await rig.ask("!collab --from", root)).toContain("no finding that both agents stand");
    expect(await rig.ask("!collab --finding P7 --finding P1", root)).toContain('no finding "P7"');
    expect(await rig.ask("!collab --finding p1", root)).toMatch(
      /approved[^]*2 files changed, \+6 −1; the test command is `node --test`\.\n\n- `add.mjs` \+1 −1/,
    );
    expect(await rig.ask("!collab diff --path add.mjs", root)).toMatch(
      /```diff\ndiff --git[^]*a \+ b;\n```$/,
    );
    expect(await rig.ask("!collab adopt --branch fix", root)).toContain("add --with-uncommitted");
    expect(await rig.ask("!collab adopt --branch fix --with-uncommitted", root)).toContain(
      "new branch `fix`",
    );
    expect(repo.git("show", "fix:add.mjs")).toContain("a + b");
    expect(readText(repo.root, "add.mjs")).toContain("a - b");

    const listed = await rig.ask(`!collab list --repository "${basename(repo.root)}"`);
    expect(listed).toMatch(/^\*\*Code change[^]*\*\*Review/);

    const branchOnly = `!collab --mode review --no-uncommitted --repository "${repo.root}"`;
    expect(await rig.ask(branchOnly)).toMatch(/nothing to review.*with --base\./);
    expect(await rig.ask("!clean")).toContain("Give an id, --adopted or --older-than.");
    expect(await rig.ask("!clean --adopted —dry-run")).toContain("- Would remove");
    expect(await rig.ask("!clean --adopted")).toContain("Removed the worktrees of 1 run.");
    expect(await rig.ask("!status")).toMatch(/Disk: .*worktrees/);
  },
);

import { basename } from "node:path";
import { expect, test } from "vitest";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { routineMethods } from "../../daemon/protocol/routine-api";
import { NODE_PROJECT } from "../support/coding-script";
import { TestRepository, writeFiles } from "../support/git-repository";
import { preparedChat } from "../support/mattermost/rig";
import { seatModule } from "../surfaces/mattermost/seat-module";
import { runUntil } from "./rig";

test("a scheduled review reads what is new since the last that completed, or is skipped", async () => {
  const repo = new TestRepository({ "old.txt": "Old.\n" });
  const config = { repositories: { [repo.root]: {} } };
  const rig = await (await preparedChat({ config })).connect();
  const { client, server } = rig;
  const module = seatModule(rig.bridge.home);
  for (const agent of [rig.one, rig.two]) agent.behave({ module });
  const options = `--mode review --depth quick --repository "${basename(repo.root)}"`;
  expect(await rig.ask(`!routine add nightly daily at 11pm ${options}`)).toContain("At 23:00");

  const skipped = {
    outcome: "skipped",
    skipped: { reason: "nothing_new" },
    delivery: { state: "none" },
  };
  const isSkipped = () => runUntil(client, "nightly", skipped);
  async function review() {
    const ended = { outcome: "approved", delivery: { state: "delivered" } };
    const { collaboration, delivery } = await runUntil(client, "nightly", ended);
    const { snapshot } = await client.call(collaborationMethods.get, { id: collaboration! });
    return {
      files: snapshot!.files.map(({ path }) => path),
      post: server.posts.get(delivery.postId!)!,
    };
  }
  for (let run = 0; run < 3; run++) await isSkipped();
  expect((await client.call(routineMethods.get, { name: "nightly" })).status).toBe("active");

  // On the trunk itself, where an ordinary review finds no difference.
  repo.commit({ "a.txt": "A\n" }, "Add a");
  rig.one.behave({ steps: [{ fail: "logged_out" }] });
  await runUntil(client, "nightly", { outcome: "degraded" });
  rig.one.behave({ module });
  repo.commit({ "b.txt": "B\n" }, "Add b");
  expect((await review()).files).toEqual(["a.txt", "b.txt"]);
  await isSkipped();

  repo.git("reset", "-q", "--hard", "HEAD~1");
  repo.commit({ "c.txt": "C\n" }, "Add c instead");
  writeFiles(repo.root, { "add.mjs": NODE_PROJECT.files["add.mjs"] });
  const { files, post } = await review();
  expect(files).toEqual(["add.mjs", "c.txt"]);
  expect(post.message).toMatch(/^\*\*Routine.* · reviewed\n/);
  expect(post.message).toContain("approved the list of findings, not the code");
  expect(post.message).toMatch(/`!collab --finding P1`[^]*\*\*P1 · add\(\) subtracts\*\*\n\nhigh/);
  await isSkipped();

  const reviewed = repo.commit({ "d.txt": "D\n" }, "Add d");
  await review();
  repo.git("reset", "-q", "--hard", "HEAD~1");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "-q", "--prune=now");
  expect(() => repo.git("cat-file", "-e", reviewed)).toThrow();
  repo.commit({ "e.txt": "E\n" }, "Add e");
  expect((await review()).files).toEqual(["e.txt"]);
});

import { readdirSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { Shell } from "../../../daemon/repository/environment/shell";
import { Tester } from "../../../daemon/repository/testing/tester";
import type { FileMap } from "../../support/git-repository";
import { lacks } from "../../support/needs";
import { contribute, emptyHome, paths, start } from "../git/fixture";
import { shellParts } from "../sandbox/fixture";

beforeEach(emptyHome);

const { signal } = new AbortController();

/** A workspace whose base has been tested with `command`. */
async function tested(files: FileMap, command: string) {
  const { workspace, store } = await start(files);
  const { sandbox, settings, record } = shellParts(command);
  const shell = new Shell(workspace, sandbox, settings, record);
  const tester = new Tester(shell, store.cacheDir);
  await tester.testBase(signal);
  const candidate = async () => {
    const commit = await workspace.trees.initiator.head();
    return { commit, hasOwnEnvironment: false, acceptsKnownFailures: false };
  };
  return { workspace, tester, candidate };
}

describe.skipIf(lacks("bwrap"))("the tester", () => {
  test("keeps what the tests leave behind out of an agent's change, and leaves no tree", async () => {
    const { workspace, tester, candidate } = await tested({ "a.sh": "" }, "cp a.sh built");
    const { initiator } = workspace.trees;
    await tester.runForAgent(initiator, "touch built new.sh", await candidate(), signal);

    expect(paths((await initiator.commit("one", "Work")).changes)).toEqual(["new.sh"]);
    expect(readdirSync(workspace.state.dir).join()).not.toContain("fresh");
  });

  test("goes by the totals of a runner that always exits with 0", async () => {
    const totals = (failed: number) => `echo Passed: ${3 - failed}; echo Failed: ${failed}`;
    const { workspace, tester, candidate } = await tested({ "a.sh": totals(0) }, "sh a.sh");
    const gateOn = async (script: string) => {
      await contribute(workspace, "initiator", { "a.sh": script });
      return (await tester.testCandidate(await candidate(), signal))[0];
    };

    expect(await gateOn(totals(1))).toMatchObject({ outcome: "failed" });
    expect(await gateOn("exit 0")).toMatchObject({ tests: { vanished: 3 } });
  });

  test.each([
    [`echo '{"Action":"pass","Package":"a"}'`, { outcome: "no_tests" }],
    ["", { tests: { vanished: 1 } }],
  ])("sees that no test is left, where the runner does %j", async (script, ending) => {
    const files = {
      "go.sh": `echo '{"Action":"pass","Package":"a","Test":"TestA"}'`,
      "a_test.go": "func TestA(t *testing.T) {}\n",
    };
    const { workspace, tester, candidate } = await tested(files, "sh go.sh");
    await contribute(workspace, "initiator", { "go.sh": script, "a_test.go": "" });

    expect(await tester.testCandidate(await candidate(), signal)).toMatchObject([ending]);
  });

  test.each([
    ["BEGIN { exit(0) }", { kind: "unseen", endsTests: ["a.awk"] }],
    ["BEGIN { if (0) exit(0) }", { kind: "loaded" }],
  ])("with only an exit code to go by, finds out if %s is reached", async (code, standing) => {
    const command = "awk -f a.awk </dev/null";
    const { workspace, tester, candidate } = await tested({ "a.awk": "BEGIN {}" }, command);
    await contribute(workspace, "initiator", { "a.awk": code });
    expect(await tester.findStanding(await candidate(), signal)).toMatchObject(standing);
  });

  test("tries a deleted file on the base", async () => {
    const files = { "all.sh": ". ./used.sh\n", "used.sh": "", "unused.sh": "" };
    const { workspace, tester, candidate } = await tested(files, "sh all.sh");
    await contribute(workspace, "initiator", { "all.sh": "", "used.sh": null, "unused.sh": null });

    const standing = await tester.findStanding(await candidate(), signal);
    expect(standing).toMatchObject({ kind: "unseen", unseen: ["unused.sh"] });
  });
});

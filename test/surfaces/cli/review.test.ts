import { join } from "node:path";
import { expect, it } from "vitest";
import { testBridge } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { seatModule } from "../mattermost/seat-module";
import { connectMcp } from "../mcp/support";
import { NODE_PROJECT } from "../../support/coding-script";
import { lacks } from "../../support/needs";
import { readSarif } from "../../support/sarif";
import { CLI, inTerminal } from "../../support/terminal";
import { addAgents } from "./support";

it("reviews from the command line and over MCP, and a hook never waits for an answer", async () => {
  const bridge = testBridge();
  const { ant, bee } = addAgents(bridge);
  const module = seatModule(bridge.home);
  for (const agent of [ant, bee]) agent.behave({ module });
  const { root: cwd } = new TestRepository({ "add.mjs": "" });
  const hook = ["new", "--mode", "review", "--fail-on", "high"];
  const { call, refusal, untilStopped } = await connectMcp(bridge, { cwd });

  const nothing = await bridge.cli(hook, { cwd });
  expect([nothing.exitCode, nothing.stdout]).toEqual([0, expect.stringContaining("with --base.")]);
  expect(await refusal("start", { mode: "review" })).toContain('with the option "base".');

  writeFiles(cwd, { "add.mjs": NODE_PROJECT.files["add.mjs"] });
  const { id } = await call("start", { mode: "review" });
  expect((await untilStopped(id)).next).toContain("collaboration_findings");
  expect(await call("findings", { id })).toMatchObject({
    approved: true,
    coverage: "It covers the uncommitted changes, and no commit: 1 file.",
    items: [{ id: "P1", file: "add.mjs", line: 1, severity: "high", standing: "agreed" }],
  });
  expect((await call("list", { workspace: ["elsewhere", "."] })).collaborations).toMatchObject([
    { id },
  ]);
  expect((await bridge.cli(["watch", id])).stdout).toMatch(
    /It covers the unc[^]*P1 add.mjs:1 high/,
  );
  if (!lacks("python")) {
    const onScreen = inTerminal(bridge, [...CLI, "artifact", id]);
    await onScreen.shows("Approved: both agents approved the list of findings, not the code.");
  }
  const again = await bridge.cli(["new", "--mode", "review"], { cwd });
  expect(again.stdout).toContain("reviewed before, so no agent was called");
  expect((await bridge.cli(["collaborations"])).stdout).toContain("Review in my project");
  const fix = await bridge.cli(["new", "--from", id, "--finding", "P1,P2"]);
  expect(fix.stderr).toContain('no finding "P2"');

  await call("dismiss", { id, finding: "P1" });
  const sarif = join(bridge.home, "review.sarif");
  expect((await bridge.cli([...hook, "--sarif", sarif], { cwd })).exitCode).toBe(0);
  expect(readSarif(sarif).runs[0].results).toMatchObject([{ suppressions: [{}] }]);

  ant.behave({ steps: [{ tool: "ask_user", args: { question: "Is that meant?" } }] });
  const { exitCode, stdout } = await bridge.cli([...hook, "--fresh", "--json"], { cwd });
  expect([exitCode, JSON.parse(stdout).status]).toEqual([1, "waiting"]);
});

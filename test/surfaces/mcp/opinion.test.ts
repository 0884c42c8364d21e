import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sharedBridge } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { addAgents } from "../cli/support";
import { connectMcp } from "./support";

const bridge = sharedBridge();
const { ant, bee } = addAgents(bridge);

const asAnt = (cwd?: string) => connectMcp(bridge, { cwd, clientName: "ant-mcp-client" });
const turnsAbout = (question: string): any[] =>
  bee.journal("turn").filter(({ prompt }: any) => prompt.includes(question));

it("is the other agent's, on the uncommitted work without its secrets, and never approved", async () => {
  const { root } = new TestRepository({ "sum.js": "a + b\n" });
  writeFiles(root, { "sum.js": "a - b\n", "new.js": "fresh\n", ".env": "KEY=dummy-secret\n" });
  const reads = ["sum.js", ".env", "../../index"].map((path) => ({
    tool: "file_read",
    args: { path },
  }));
  bee.behave({ steps: [...reads, { tool: "file_write" }] });
  const { call } = await asAnt(root);
  const opinion = await call("second_opinion", { question: "Right?", context: "I fixed sum." });

  expect(opinion).toMatchObject({
    approved: false,
    outcome: expect.stringMatching(/^NOT APPROVED: this is the opinion of one agent, bee/),
    status: "answered",
    answer: expect.stringMatching(/1\ta - b.*does not exist.*is outside.*no such tool/s),
    caveats: [expect.stringMatching(/\.env \(it looks like a secret/)],
  });
  const [{ prompt, request }] = turnsAbout("Right?");
  expect(prompt).toMatch(/I fixed sum\..*\+fresh.*-a \+ b\n\+a - b/s);
  expect(prompt).not.toContain("dummy-secret");
  expect(request.session).toMatchObject({ access: "confined", web: false });
  expect(ant.journal("turn")).toEqual([]);
  expect(readdirSync(join(bridge.paths.stateDir, "snapshots/opinions"))).toEqual([]);

  // Other files make it another question, and a long diff is read in pages.
  writeFiles(root, { "new.js": "fresher\n".repeat(9000) });
  bee.behave({ steps: [{ tool: "diff_read" }] });
  const again = await call("second_opinion", { question: "Right?", context: "I fixed sum." });
  expect(again.answer).toMatch(/^diff --git a\/new\.js/);
  expect(turnsAbout("Right?")[1].prompt).not.toContain("fresher");
  const rest = await call("second_opinion_wait", { id: again.id, offset: again.nextOffset });
  expect(rest).toMatchObject({
    answer: expect.stringContaining("call diff_read"),
    nextOffset: null,
  });
});

it("takes one turn, however the caller comes back for a slow answer", async () => {
  bee.behave({ steps: [{ hold: "slow" }, { say: "No." }] });
  const { call } = await asAnt();
  const question = { question: "Slow?" };
  const first = await call("second_opinion", { ...question, seconds: 0 });
  expect(first).toMatchObject({ status: "running", answer: null, approved: false });
  expect(first.caveats).toEqual([expect.stringMatching(/no files.*not in a Git repository/)]);

  const answered = { id: first.id, status: "answered", answer: "No." };
  const onprogress = () => bee.release("slow");
  expect(await call("second_opinion", question, { onprogress })).toMatchObject(answered);
  await bridge.kill();
  expect(await call("second_opinion_wait", { id: first.id })).toMatchObject(answered);
  expect(turnsAbout("Slow?")).toHaveLength(1);
});

it("says why there is none, and is then asked again", async () => {
  const { call, refusal } = await asAnt();
  const question = { question: "Cut off?" };
  bee.behave({ steps: [{ hold: "never" }] });
  const { id } = await call("second_opinion", { ...question, seconds: 0 });
  await bee.holding("never");
  await bridge.kill();
  expect((await call("second_opinion_wait", { id })).problem).toContain("daemon stopped");

  bee.behave({ steps: [{ fail: "model_error", message: "Overloaded." }] });
  expect(await call("second_opinion", question)).toMatchObject({
    status: "failed",
    problem: "Overloaded.",
  });
  expect(await refusal("second_opinion_wait", { id: "../token" })).toContain("whole id");

  const both = await connectMcp(bridge, { clientName: "ant bee" });
  expect(await both.refusal("second_opinion", question)).toMatch(/No other agent.*ant, bee/);
  expect((await both.call("second_opinion", { ...question, agent: "ant" })).agent).toBe("ant");
});

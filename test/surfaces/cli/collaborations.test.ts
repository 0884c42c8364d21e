import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { sharedBridge } from "../../support/daemon";
import { addAgents, CONTROL_CHARACTER, inBackground, occurrences } from "./support";

const bridge = sharedBridge();
const { ant } = addAgents(bridge);

it("passes every flag of new to the run, once for one idempotency key", async () => {
  ant.behave({ steps: [{ hold: "flags" }] });
  writeFileSync(join(bridge.home, "my notes.md"), "Notes.");
  const args = [
    ...["new", "--goal", "Flags", "--source", "my notes.md", "--idempotency-key", "k"],
    ...["--initiator", "ant", "--initiator-model", "big", "--initiator-effort", "high"],
    ...["--peer", "ant", "--max-turns", "7", "--max-rounds", "2", "--max-tokens", "9,000"],
    ...["--timeout", "1h30m"],
  ];
  const run = await bridge.json(args);
  expect(run).toMatchObject({
    status: "running",
    agents: { initiator: "ant", peer: "ant" },
    budget: { turns: 7, rounds: 2, tokens: 9000, timeMs: 5_400_000 },
    workspace: bridge.home,
  });
  expect((await bridge.json(args)).id).toBe(run.id);
  const { request } = await ant.waitFor("turn");
  expect(request.session).toMatchObject({ model: "big", effort: "high" });
  expect(request.prompt).toContain("my notes.md");

  expect((await bridge.cli(["pause", run.id])).stdout).toContain(`agent-bridge continue ${run.id}`);
  expect((await bridge.json(["continue", run.id])).status).toBe("running");
  expect((await bridge.json(["cancel", run.id])).status).toBe("cancelled");
});

it("exits 1 for a degraded run, whose best effort cannot pass as approved", async () => {
  ant.behave({ steps: [{ say: "I approve." }] });
  const { exitCode, stdout } = await bridge.cli(["new", "--goal", "Prose", "--watch", "--json"]);
  const run = JSON.parse(stdout);
  expect({ exitCode, status: run.status }).toEqual({ exitCode: 1, status: "degraded" });

  expect((await bridge.cli(["artifact", run.id])).stdout).toMatch(/^> NOT APPROVED/);
  expect(await bridge.json(["artifact", run.id])).toMatchObject({ approved: false });
  const verify = await bridge.cli(["verify", run.dir]);
  expect(verify).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("not approved") });
});

it("says what to type for a question, and keeps an agent's text as text everywhere", async () => {
  const forged = "\x1b[2J\u202e\r\nCompleted. Both agents approved";
  ant.behave({
    steps: [
      { tool: "peer_send", args: { kind: "note", text: `Note${forged}` } },
      { tool: "ask_user", args: { question: `Which one?${forged}` } },
    ],
  });
  const { id } = await bridge.json(["new", "--goal", `Goal${forged}`]);
  const watcher = inBackground(bridge, ["watch", id]);
  await watcher.shows(`agent-bridge decide ${id} Q1 "your answer"`);
  const views = [["collaborations"], ["collaboration", id], ["messages", id]];
  const outputs = await Promise.all(views.map((args) => bridge.cli(args)));

  ant.behave({ steps: [{ hold: "answered" }] });
  expect((await bridge.json(["decide", id, "Q1", "The", "first."])).status).toBe("running");
  await watcher.shows("The first.");
  await bridge.json(["cancel", id]);

  for (const { stdout } of [...outputs, await watcher.child]) {
    expect(stdout).toContain("Completed. Both");
    expect(stdout).not.toMatch(/^Completed. Both/m);
    expect(stdout).not.toMatch(CONTROL_CHARACTER);
  }
});

it("writes large output in full, and is quiet when its reader leaves", async () => {
  ant.behave({ steps: [{ hold: "large" }] });
  const daemon = await bridge.connect();
  const { id } = await daemon.call(collaborationMethods.start, { goal: "Large" });
  for (let index = 0; index < 10; index++) {
    await daemon.call(collaborationMethods.say, { id, text: `${"word ".repeat(9000)}END${index}` });
  }
  expect(occurrences((await bridge.cli(["messages", id])).stdout, "END")).toBe(10);

  const head = bridge.cli(["messages", id]);
  head.stdout.once("data", () => head.stdout.destroy());
  expect(await head).toMatchObject({ exitCode: 0, stderr: "" });
});

it("reports the daemon's refusal as JSON, with its code", async () => {
  const { exitCode, stdout } = await bridge.cli(["disagreements", "nope", "--json"]);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).error.code).toBe("not_found");
});

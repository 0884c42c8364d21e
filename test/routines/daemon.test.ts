import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { routineMethods } from "../../daemon/protocol/routine-api";
import { sharedRig } from "../conversations/rig";
import { script } from "../support/scripted-worker";
import { addDueRoutine, addRoutine, receiptLike, receiptsOf, runUntil } from "./rig";

const rig = sharedRig();
const add = (name: string, task: object) => addRoutine(rig.client, name, task);
const routine = (...args: string[]) => rig.bridge.cli(["routine", ...args]);

test("the CLI adds a routine, whose runs are fresh sessions that `ask` can continue", async () => {
  const cwd = join(rig.code, "shop");
  const when = ["--cron", "0 9 * * 1-5", "--tz", "Europe/Berlin"];
  const prompt = script({ report: true });
  const { stdout } = await routine("add", "Triage", ...when, "--cwd", "~/code/shop", prompt);
  expect(stdout).toContain("Routine triage: At 09:00, Monday through Friday (Europe/Berlin)");
  expect(stdout.match(/^ {2}\w{3} \d+ \w+ \d{4}, 09:00 \S+ \(in .*\)$/gm)).toHaveLength(3);

  const first = await runUntil(rig.client, "triage", { outcome: "completed" });
  expect(first).toMatchObject({ trigger: "manual", generation: 1, delivery: { state: "local" } });
  const second = JSON.parse((await routine("run", "triage", "--watch")).stdout);
  expect(second).toMatchObject({ agent: "one", cwd, access: "read-only", history: [] });

  const [{ thread }] = await receiptsOf(rig.client, "triage");
  expect((await routine("runs", "triage")).stdout).toContain(`agent-bridge thread show ${thread}`);
  const reply = JSON.parse((await rig.bridge.cli(["ask", "--thread", thread!, prompt])).stdout);
  expect(reply.sessionId).toBe(second.sessionId);
  expect(reply.history).toEqual([expect.stringContaining('the routine "triage"')]);

  await routine("pause", "triage");
  expect((await routine("list")).stdout).toMatch(/^triage +paused +completed +At 09:00/m);
  expect((await routine("remove", "triage")).stdout).toBe("Removed triage.");
});

test("the CLI gives a collaboration the options of `new`, and keeps the two kinds apart", async () => {
  const daily = ["add", "pair", "--every", "1d"];
  const options = ["--goal", "Audit", "--peer", "one", "--max-turns", "7", "--timeout", "10m"];
  const [added, ...refused] = await Promise.all([
    routine(...daily, ...options, "--no-evidence", "--depth", "quick", "--json"),
    routine(...daily, "--peer", "one", "Audit"),
    routine(...daily, "--goal", "Audit", "--quiet"),
  ]);
  expect(JSON.parse(added.stdout).task).toMatchObject({
    kind: "collaboration",
    initiator: { agent: "two" },
    peer: { agent: "one" },
    requireEvidence: false,
    depth: "quick",
    budget: { turns: 7, timeMs: 600_000 },
  });
  expect(refused).toMatchObject([
    { exitCode: 2, stderr: expect.stringContaining("--peer is for a collaboration") },
    { exitCode: 2, stderr: expect.stringContaining("--quiet is for one agent") },
  ]);
});

test("the CLI takes a schedule in words, and edits a routine", async () => {
  const added = await routine(
    "add",
    "words",
    "--every",
    "1d",
    "at",
    "9am",
    "--tz",
    "UTC",
    "Daily summary",
  );
  expect(added.stdout).toContain("Routine words: At 09:00 (UTC)");
  const edited = await routine("edit", "words", "--when", "weekdays 17:00", "--quiet", "--json");
  expect(JSON.parse(edited.stdout)).toMatchObject({
    scheduleInWords: "At 17:00, Monday through Friday (UTC)",
    task: { prompt: "Daily summary", quiet: true },
  });
  await add("audit", {
    kind: "collaboration",
    goal: "Audit",
    requireEvidence: false,
    budget: { turns: 7 },
  });
  const pair = await routine("edit", "audit", "--max-rounds", "2", "--json");
  expect(JSON.parse(pair.stdout).task).toMatchObject({
    goal: "Audit",
    requireEvidence: false,
    budget: { turns: 7, rounds: 2 },
  });
});

test.each([
  [{ access: "ask" }, "Nobody may be awake"],
  [{ access: "write" }, "can lower but not raise"],
  [{ cwd: "/" }, "may not work in /"],
  [{ agent: "three" }, "The agents are: one, two"],
  [{ timeoutMs: 25 * 3_600_000 }, "at most 24 hours"],
])("refuses a task with %o", async (task, message) => {
  await expect(add("bad", { prompt: "Go.", ...task })).rejects.toThrow(message);
});

test("refuses what a later run would fail on: no Mattermost, or a missing source", async () => {
  const toChannel = addRoutine(rig.client, "bad", { prompt: "Go." }, { destination: "dev" });
  await expect(toChannel).rejects.toThrow("Mattermost is not configured");
  const task = { kind: "collaboration", goal: "Go.", sources: [join(rig.code, "gone.md")] };
  await expect(add("bad", task)).rejects.toThrow("gone.md");
});

test.each([
  ["word", true, [{ say: "**NOTHING\\_TO\\_REPORT.**\n" }], "quiet"],
  ["news", true, [{ say: "NOTHING_TO_REPORT, but /var is full." }], "completed"],
  ["file", true, [{ artifact: "df.txt", content: "91%" }], "completed"],
  ["loud", false, [{ say: "NOTHING_TO_REPORT" }], "completed"],
])(
  "only a bare nothing, where that was allowed, is quiet: %s",
  async (name, quiet, steps, outcome) => {
    await add(name, { prompt: script(...steps), quiet });
    const { turn } = await runUntil(rig.client, name, { outcome });
    expect(rig.requestsFor({ id: turn! })[0].prompt.includes("answer with only")).toBe(quiet);
  },
);

test("a run asks nobody for permission, and ends at its time limit", async () => {
  await add("asks", { prompt: script({ permission: {} }) });
  await runUntil(rig.client, "asks", { outcome: "completed", summary: "denied" });
  await add("slow", { prompt: script({ hold: "never", busy: true }), timeoutMs: 100 });
  const summary = expect.stringContaining("the routine's time limit");
  await runUntil(rig.client, "slow", { outcome: "timed_out", summary });
});

test("a directory that has gone fails the run, which does not move elsewhere", async () => {
  const cwd = join(rig.code, "brief");
  mkdirSync(cwd);
  await add("homeless", { prompt: "Go.", cwd });
  rmdirSync(cwd);
  const { exitCode, stdout } = await routine("run", "homeless");
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: expect.stringContaining(cwd) });
});

test("removing a routine stops its run", async () => {
  await add("doomed", { prompt: script({ hold: "doomed" }) });
  const { turn } = await rig.client.call(routineMethods.run, { name: "doomed" });
  await rig.one.holding("doomed");
  await rig.client.call(routineMethods.remove, { name: "doomed" });
  expect((await rig.ended({ id: turn! })).status).toBe("stopped");
});

test("a reload during a run drains it on the old generation, and moves no clock", async () => {
  const events: any[] = [];
  await rig.client.subscribe({ topic: "routine", subject: "drain" }, (e) => events.push(e.payload));
  const task = { agent: "two", prompt: script({ hold: "drain" }, { report: true }) };
  const { nextRunAt } = await add("hourly", task);
  const { upcoming } = await addDueRoutine(rig.client, "drain", task);
  const { generation: old } = await rig.two.holding("drain");

  const reloaded = await rig.client.call(agentMethods.reload, { agent: "two" });
  expect(reloaded).toMatchObject({ generation: old + 1, draining: [{ turnsInFlight: 1 }] });
  await receiptLike(rig.client, "drain", { outcome: "running", generation: old });
  rig.two.release("drain");

  const receipt = await receiptLike(rig.client, "drain", { outcome: "completed" });
  expect(receipt).toMatchObject({ slot: upcoming[0], trigger: "schedule", generation: old });
  const { answer } = await rig.client.call(conversationMethods.turn, { turn: receipt.turn! });
  expect(JSON.parse(answer!).generation).toBe(old);
  expect(rig.two.journal("turn")).toHaveLength(1);
  expect(events.at(-1)).toEqual({ type: "receipt", receipt });

  await runUntil(rig.client, "hourly", { outcome: "completed", generation: old + 1 });
  expect(await rig.client.call(routineMethods.get, { name: "hourly" })).toMatchObject({
    nextRunAt,
  });
});

test("after `stop`, a command that starts the daemon runs no routine, and `start` does", async () => {
  await add("held", { prompt: "Go." });
  await rig.bridge.stop();
  expect((await routine("list")).stdout).toMatch(/^held +held until `agent-bridge start`/m);
  await rig.bridge.json(["start"]);
  await rig.connect();
  expect((await rig.client.call(routineMethods.get, { name: "held" })).status).toBe("active");
});

test("a run has the web only if the user chose it, and asks nobody", async () => {
  await routine("add", "sealed", "--every", "1h", "Without the web");
  await routine("add", "open", "--every", "1h", "--web", "With the web");
  const sessionOf = async (name: string, words: string) => {
    await runUntil(rig.client, name, { outcome: "completed" });
    return rig.one.journal("turn").find(({ prompt }) => prompt.startsWith(words))!.request.session;
  };
  expect(await sessionOf("sealed", "Without")).toMatchObject({ web: false, unattended: true });
  expect(await sessionOf("open", "With the")).toMatchObject({ web: true, unattended: true });
});

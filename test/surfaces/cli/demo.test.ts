import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { sharedBridge } from "../../support/daemon";
import { occurrences } from "./support";

const bridge = sharedBridge();
let demo: Awaited<ReturnType<typeof bridge.cli>>;
let run: { id: string; dir: string };

beforeAll(async () => {
  demo = await bridge.cli(["demo"]);
  [run] = (await bridge.json(["collaborations"])).collaborations;
});

it("follows a run labelled as scripted, verifies it, and ends with the path of final.md", () => {
  expect(demo).toMatchObject({ exitCode: 0, stderr: "" });
  expect(demo.stdout).toMatch(/^Note: Scripted:[^]*== scope ==[^]*challenge from[^]*== revise ==/m);
  expect(demo.stdout).toMatch(/^Verified\./m);
  expect(demo.stdout.split("\n").at(-1)).toContain(join(run.dir, "final.md"));
});

it("shows the run by a start of its id, with the gate as a checklist", async () => {
  const { stdout } = await bridge.cli(["collaboration", run.id.slice(0, 4)]);
  const { gate, seats } = await bridge.json(["collaboration", run.id]);
  for (const { title } of gate) expect(stdout).toContain(`[x] ${title}`);
  for (const { sessionId } of seats) expect(stdout).toContain(sessionId);
  expect(gate.length).toBeGreaterThan(0);
});

it("replays a finished run with every message once, as text and as JSON lines", async () => {
  const { messages } = await bridge.json(["messages", run.id]);
  for (const { text } of messages) expect(occurrences(demo.stdout, `│ ${text}`)).toBe(1);

  const { exitCode, stdout } = await bridge.cli(["watch", run.id, "--json"]);
  const lines = stdout.split("\n").map((line) => JSON.parse(line));
  expect(exitCode).toBe(0);
  expect(lines.flatMap((line) => line.message ?? [])).toEqual(messages);
  expect(lines.at(-1)).toMatchObject({ id: run.id, status: "completed", dir: run.dir });
});

it("pipes the approved text and nothing else", async () => {
  const { stdout, stderr } = await bridge.cli(["artifact", run.id]);
  expect(`${stdout}\n`).toBe(readFileSync(join(run.dir, "final.md"), "utf8"));
  expect(stderr).toContain("Scripted");
});

it("verifies with no daemon, and fails on one added byte", async () => {
  await bridge.stop();
  expect(await bridge.json(["verify", "."], { cwd: run.dir })).toMatchObject({ ok: true });
  appendFileSync(join(run.dir, "final.md"), " ");
  const { exitCode, stdout } = await bridge.cli(["verify", run.dir]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/\[ \] final:[^]*NOT VERIFIED/);
  expect(bridge.daemonPid()).toBeUndefined();
});

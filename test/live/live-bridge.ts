// Real agents on real models, with your own logins. Each run spends tokens and takes minutes.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect } from "vitest";
import { PROJECT_ROOT } from "../support/daemon";

// Kept afterwards, so that you can read the reports and the log.
const dir = mkdtempSync(join(tmpdir(), "agent-bridge-live-"));
const bridge = execa({
  reject: false,
  env: {
    AGENT_BRIDGE_ROOT: PROJECT_ROOT,
    AGENT_BRIDGE_STATE: join(dir, "state"),
    // No such file: this daemon uses the agents on the PATH, and none of your other settings.
    AGENT_BRIDGE_CONFIG: join(dir, "config.yaml"),
    XDG_DATA_HOME: join(dir, "data"),
  },
});
const cli = [process.execPath, join(PROJECT_ROOT, "dist/cli.js")];

export async function json(...args: string[]) {
  const { stdout, stderr, exitCode } = await bridge`${cli} ${args} --json`;
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

afterAll(async () => {
  await json("stop");
  process.stdout.write(`The results are in ${join(dir, "state", "artifacts")}\n`);
});

/** Starts a run with these options of `new`, and expects it to complete and to verify. */
export async function expectApproved(...options: string[]) {
  const { id } = await json("new", ...options, "--timeout", "40m");
  await json("say", id, "Nobody is here to answer questions. State your assumptions instead.");
  await bridge({ stdout: "inherit", timeout: 50 * 60_000 })`${cli} watch ${id}`;

  const run = await json("collaboration", id);
  if (!["completed", "cancelled"].includes(run.status)) await json("cancel", id);
  expect(run.status, run.cause?.message).toBe("completed");
  expect(await json("verify", run.dir)).toMatchObject({ ok: true, scripted: false });
  for (const seat of run.seats) expect(seat.usage.outputTokens).toBeGreaterThan(0);
  return run;
}

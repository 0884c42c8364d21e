import { execa } from "execa";
import { expect, test } from "vitest";
import { lacks } from "../support/needs";

/** All of them would take CI too long. */
const MEASUREMENTS = ["answer", "coordinator", "history", "soak", "storage"];

test.skipIf(process.platform !== "linux" || lacks("claude", "codex"))(
  "the benchmark runs, and prints a table of figures for each measurement",
  async () => {
    const args = ["test/bench/run.mjs", "--smoke", "--no-build", ...MEASUREMENTS];
    const { stdout } = await execa(process.execPath, args);

    expect(stdout).toMatch(/\| Claude Code \|.*\| Follow-up \|.* ms.*\| [\d.]+ × \|/);
    expect(stdout).not.toMatch(/NaN|undefined|Infinity/);
  },
);

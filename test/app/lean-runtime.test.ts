import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LEAN_ENV, LEAN_NODE_ARGS } from "../../daemon/protocol/lean-runtime";
import { PROJECT_ROOT, testBridge } from "../support/daemon";
import { script, ScriptedAgent } from "../support/scripted-worker";

const [[VARIABLE, VALUE]] = Object.entries(LEAN_ENV);

async function variableOfAnAgent(env: Record<string, string>) {
  const bridge = testBridge({ env });
  bridge.writeConfig({ agents: { one: new ScriptedAgent(join(bridge.home, "one")).section() } });
  const { stdout } = await bridge.cli(["ask", script({ report: true })]);
  return JSON.parse(stdout).env[VARIABLE];
}

test.skipIf(process.platform !== "linux")("the daemon starts with the lean settings", async () => {
  const bridge = testBridge();
  await bridge.connect();
  const wordsOf = (file: string) =>
    readFileSync(`/proc/${bridge.daemonPid()}/${file}`, "utf8").split("\0");

  expect(wordsOf("cmdline")).toEqual(expect.arrayContaining(LEAN_NODE_ARGS));
  expect(wordsOf("environ")).toContain(`${VARIABLE}=${VALUE}`);
});

test("an agent inherits the user's own malloc setting, and never the bridge's", async () => {
  expect(await variableOfAnAgent({})).toBeUndefined();
  expect(await variableOfAnAgent({ [VARIABLE]: "65536" })).toBe("65536");
});

test("the daemon's bundle is ASCII, which Node keeps at one byte a character", () => {
  expect(readFileSync(join(PROJECT_ROOT, "dist/daemon.js")).some((byte) => byte > 127)).toBe(false);
});

import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { testBridge } from "../../support/daemon";
import { addAgents, CONTROL_CHARACTER, inBackground } from "./support";

describe("without a daemon", () => {
  it("status, stop and logs start none, and create nothing", async () => {
    const bridge = testBridge();
    expect(await bridge.json(["status"])).toMatchObject({ running: false, pid: null, agents: [] });
    expect(await bridge.json(["stop"])).toEqual({ stopped: false, pid: null });
    expect(await bridge.json(["logs"])).toEqual({ entries: [] });
    expect(existsSync(bridge.paths.stateDir)).toBe(false);
  });

  it.each([
    [["new"], "--goal"],
    [["new", "--goal", "g", "--timeout", "30"], "such as 90s, 30m"],
    [["wach\x1b[2J"], "unknown command"],
  ])("%j is a usage error, as JSON too", async (args, hint) => {
    const bridge = testBridge();
    const { exitCode, stdout, stderr } = await bridge.cli([...args, "--json"]);
    expect(exitCode).toBe(2);
    expect(JSON.parse(stdout).error).toEqual({
      code: "invalid_input",
      message: expect.stringContaining(hint),
    });
    expect(stderr).toMatch(/See: agent-bridge (new )?--help/);
    expect(stderr).not.toMatch(CONTROL_CHARACTER);
    expect(bridge.daemonPid()).toBeUndefined();
  });
});

it("starts, reloads an agent, stops, and still reads the log", async () => {
  const bridge = testBridge();
  const { ant } = addAgents(bridge);
  const started = await bridge.json(["start"]);
  expect(started.pid).toBe(bridge.daemonPid());
  expect(started.agents).toMatchObject([{ name: "ant", generation: 0 }, { name: "bee" }]);

  const { generation } = await bridge.json(["reload", "ant"]);
  expect((await bridge.cli(["reload", "ant"])).stdout).toContain(`generation ${generation + 1}`);

  ant.behave({ start: { fail: "not_installed" } });
  const rejected = await bridge.cli(["reload", "ant"]);
  expect(rejected).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error/),
  });
  const { stdout: status } = await bridge.cli(["status"]);
  expect(status).toMatch(new RegExp(`^ant.*: generation ${generation + 1} · ready`, "m"));
  expect(status).toMatch(/^bee: not used yet$/m);

  expect(await bridge.json(["stop"])).toEqual({ stopped: true, pid: started.pid });
  expect((await bridge.cli(["status"])).stdout).toContain("The daemon was stopped");
  expect((await bridge.cli(["logs"])).stdout).toMatch(/info +Daemon ready/);
  expect(bridge.daemonPid()).toBeUndefined();
});

it("start --foreground lasts until Ctrl-C, and takes the daemon with it", async () => {
  const bridge = testBridge();
  const { child, shows } = inBackground(bridge, ["start", "--foreground"]);
  await shows("The daemon is running");
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(0);
  expect(bridge.daemonPid()).toBeUndefined();
});

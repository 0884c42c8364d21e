import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { resolvePaths } from "../../daemon/host/paths";
import { checkStorage } from "../../daemon/install/doctor/host";
import { checkStateFolder } from "../../daemon/install/doctor/state-folder";
import { ChatRig } from "../support/mattermost/rig";
import { lacks } from "../support/needs";
import { scratchFolder } from "../support/scratch";
import { addAgents } from "../surfaces/cli/support";
import { doctor, newUser, outcomes, writeFile } from "./rig";

describe.skipIf(lacks("bwrap"))("with a daemon", () => {
  test("it reports what the daemon sees, not what this shell does", async () => {
    const { bridge } = newUser();
    addAgents(bridge);
    await bridge.json(["install"]);

    const { exitCode, seenBy, checks, statuses } = await doctor(bridge, { PATH: "/nowhere" });
    expect([exitCode, seenBy]).toEqual([0, "daemon"]);
    expect(statuses).toEqual({
      daemon: "ok",
      node: "ok",
      storage: "ok",
      "state folder": "ok",
      config: "ok",
      git: "ok",
      sandbox: "ok",
      "agent ant": "ok",
      "agent bee": "ok",
      launcher: "ok",
      "mcp codex": "skipped",
      "mcp claude": "skipped",
      service: "skipped",
      mattermost: "skipped",
    });
    expect(checks.node.detail).toContain(process.versions.node);
  });
});

test("each thing that is broken fails, with its fix", async () => {
  const { bridge, kept } = newUser({ config: { agents: { codex: {} } } });
  writeFile(join(bridge.bin, "git"), "#!/bin/sh\necho git version 2.25.1\n", 0o755);
  writeFile(join(bridge.bin, "bwrap"), "#!/bin/sh\necho Not permitted >&2; exit 1\n", 0o755);
  await bridge.json(["install"]);
  chmodSync(kept.launcher, 0o644);
  chmodSync(bridge.paths.stateDir, 0o755);
  bridge.writeConfig("agents:\n  codex:\n    modle: x\n");

  const { exitCode, checks } = await doctor(bridge);
  const failure = (detail: string, fix: string) => ({
    status: "failed",
    detail: expect.stringContaining(detail),
    fix: expect.stringContaining(fix),
  });
  expect(exitCode).toBe(1);
  expect(checks).toMatchObject({
    "state folder": failure("Other users", "chmod 700"),
    config: failure("config.yaml:3", "Correct that file"),
    git: failure("Git 2.25", "Install Git"),
    sandbox: failure("Not permitted", "Reports work without it"),
    "agent codex": failure('Could not run "codex"', "agents.codex.command"),
    launcher: failure("EACCES", "`install` again"),
  });
  expect(outcomes(await bridge.json(["install"])).launcher).toBe("updated");
});

test("it still helps when the config keeps the daemon from starting", async () => {
  const { bridge } = newUser({ config: "agnets: {}" });
  const { exitCode, stdout } = await bridge.cli(["doctor"]);

  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/FAILED +config .*config.yaml:1: .*Did you mean "agents"\?\n +Fix: /);
  expect(stdout).toMatch(/^ok +git /m);
  expect(stdout).toContain("with no daemon");
});

test("it still helps when the state folder cannot be made", async () => {
  const { bridge } = newUser();
  const inTheWay = join(bridge.home, "file");
  writeFile(inTheWay, "");
  const { exitCode, checks, statuses } = await doctor(bridge, {
    AGENT_BRIDGE_STATE: join(inTheWay, "state"),
  });

  expect(exitCode).toBe(1);
  expect(statuses).toMatchObject({ daemon: "failed", config: "ok", agents: "failed" });
  expect(checks["state folder"].detail).toBe(`${inTheWay} is not a folder.`);
});

test("it leaves a stopped daemon stopped, and warns of a readable .env", async () => {
  const { bridge } = newUser();
  addAgents(bridge);
  await bridge.json(["start"]);
  await bridge.stop();
  writeFile(bridge.paths.envFile, "", 0o644);
  const { exitCode, statuses } = await doctor(bridge);

  expect([exitCode, bridge.daemonPid()]).toEqual([0, undefined]);
  expect(statuses).toMatchObject({ daemon: "warning", config: "warning", "agent ant": "skipped" });
});

test("it waits for Mattermost to answer, and names a refused token", async () => {
  const rig = await new ChatRig({ bridge: newUser().bridge }).prepare();
  onTestFinished(() => rig.server.close());
  expect((await doctor(rig.bridge)).statuses.mattermost).toBe("ok");

  await rig.bridge.kill("SIGTERM");
  rig.writeToken("a-token-that-was-revoked");
  const { exitCode, checks } = await doctor(rig.bridge);
  expect([exitCode, checks.mattermost.status]).toEqual([1, "failed"]);
  expect(checks.mattermost.fix).toContain("Correct MATTERMOST_TOKEN");
});

test.each([
  ["Dropbox/notes.txt", "Dropbox/state", "warning"],
  ["OneDrive - Acme/notes.txt", "OneDrive - Acme/a/state", "warning"],
  ["Shared/.stfolder", "Shared/state", "warning"],
  [".dropbox/info.json", "state", "ok"],
  ["dropbox-sdk/notes.txt", "dropbox-sdk/state", "ok"],
])("with %s, a state folder at %s is: %s", async (file, state, status) => {
  const HOME = scratchFolder();
  writeFile(join(HOME, file), "");
  const paths = resolvePaths({ HOME, AGENT_BRIDGE_STATE: join(HOME, state) });
  expect((await checkStateFolder(paths)).status).toBe(status);
});

test("the database's size includes the changes that are still in its log", async () => {
  const paths = resolvePaths({ AGENT_BRIDGE_STATE: scratchFolder() });
  writeFile(paths.database, "x".repeat(100_000));
  writeFile(`${paths.database}-wal`, "x".repeat(400_000));
  const { detail } = await checkStorage(paths, "node:sqlite");
  expect(detail).toBe("node:sqlite, with a database of 0.5 MB");
});

import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { newUser, outcomes, read, snapshot, writeFile } from "./rig";

test("a dry run and a repeat change nothing, and uninstall leaves only the user's data", async () => {
  const { bridge, home, kept, launchJson, systemctl } = newUser();
  writeFile(join(home, ".local/notes.txt"), "Mine");
  const before = snapshot(home);

  const planned = await bridge.json(["install", "--service", "--dry-run"]);
  expect(snapshot(home)).toEqual(before);
  expect([bridge.paths.stateDir, `${systemctl}.log`].filter(existsSync)).toEqual([]);

  const done = await bridge.json(["install", "--service"]);
  expect(planned).toEqual({ ...done, dryRun: true });
  expect(outcomes(done)).toEqual({
    daemon: "added",
    program: "added",
    launcher: "added",
    command: "added",
    "mcp codex": "skipped",
    "mcp claude": "skipped",
    service: "added",
  });
  expect(done.notes[0]).toContain(`${dirname(kept.command)} is not on your PATH`);
  const installed = snapshot(home);

  const PATH = `${bridge.env.PATH}:${dirname(kept.command)}/`;
  const repeated = await bridge.json(["install"], { env: { PATH } });
  expect(new Set(Object.values(outcomes(repeated)))).toEqual(new Set(["unchanged", "skipped"]));
  expect(repeated.notes).toEqual([]);
  const plannedRemoval = await bridge.json(["uninstall", "--dry-run"]);
  expect(snapshot(home)).toEqual(installed);
  expect(bridge.daemonPid()).toBeDefined();

  expect(plannedRemoval).toEqual({ ...(await launchJson(["uninstall"])), dryRun: true });
  expect(snapshot(home)).toEqual(before);
  expect(bridge.daemonPid()).toBeUndefined();
  expect(existsSync(bridge.paths.database)).toBe(true);
  expect(Object.values(outcomes(await bridge.json(["uninstall"])))).not.toContain("removed");
});

test("another program's link and a daemon that was already running are left alone", async () => {
  const { bridge, home, kept, run } = newUser();
  const theirs = join(dirname(kept.command), "theirs");
  writeFile(theirs, "Theirs");
  symlinkSync(theirs, kept.command);
  const before = snapshot(home);
  const { pid } = await bridge.json(["start"]);

  expect(outcomes(await bridge.json(["install"]))).toMatchObject({ command: "kept" });
  expect(JSON.parse((await run(kept.launcher, ["status", "--json"])).stdout).pid).toBe(pid);

  const undone = outcomes(await bridge.json(["uninstall"]));
  expect(undone).toMatchObject({ command: "kept", daemon: "kept", program: "removed" });
  expect([snapshot(home), bridge.daemonPid()]).toEqual([before, pid]);
});

test("uninstall leaves a launcher that the user has edited", async () => {
  const { bridge, kept } = newUser();
  await bridge.json(["install"]);
  const edited = read(kept.launcher).replace("\n", "\nexport HTTPS_PROXY=mine\n");
  writeFile(kept.launcher, edited);

  const { notes } = await bridge.json(["uninstall"]);
  expect(notes).toContain(`${kept.launcher} stays, because you have edited it.`);
  expect([readdirSync(kept.folder), read(kept.launcher)]).toEqual([["launcher"], edited]);
});

test("a folder of the user's in our place is neither filled nor removed", async () => {
  const { bridge, kept } = newUser();
  writeFile(join(kept.folder, "README.md"), "A clone");

  const { exitCode, stderr } = await bridge.cli(["install"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Move them away")]);
  await bridge.json(["uninstall"]);
  expect(read(join(kept.folder, "README.md"))).toBe("A clone");
});

test("a bad config is refused before anything is installed, and does not block uninstall", async () => {
  const { bridge, home, kept } = newUser({ config: "agnets: {}" });
  const { exitCode, stderr } = await bridge.cli(["install"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Did you mean "agents"?')]);
  expect(readdirSync(home)).toEqual([".config"]);

  bridge.writeConfig("");
  await bridge.json(["install"]);
  bridge.writeConfig("agnets: {}");
  await bridge.json(["uninstall"]);
  expect([existsSync(kept.folder), read(bridge.paths.configFile)]).toEqual([false, "agnets: {}"]);
});

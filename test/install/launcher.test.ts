import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { versionOf } from "../../daemon/client/installation";
import { keptPaths } from "../../daemon/client/kept-paths";
import { keepProgram } from "../../daemon/client/kept-program";
import { eventually, PROJECT_ROOT } from "../support/daemon";
import { scratchFolder } from "../support/scratch";
import { newUser, outcomes, writeFile } from "./rig";

function copiesIn(folder: string): string[] {
  const names = fs.readdirSync(folder).filter((name) => /^[0-9a-f]{16}$/.test(name));
  return names.map((name) => join(folder, name));
}

function age(folder: string): void {
  for (const copy of copiesIn(folder)) fs.utimesSync(copy, 0, 0);
}

test("it outlives its installation, follows a newer one and never goes back", async () => {
  const { bridge, kept, installation, launch, launchJson } = newUser();
  const [older, first, newer] = ["1.2.0", "1.9.0", "1.10.0"].map(installation);
  const version = async (env = {}) => (await launch(["--version"], env)).stdout;
  await first.json(["install"]);
  first.remove();
  expect(await version()).toBe("1.9.0");

  // As an updated editor does, it only attaches to the daemon that is running.
  await newer.json(["collaborations"]);
  newer.remove();
  expect(await version()).toBe("1.10.0");

  await bridge.stop();
  age(bridge.paths.versionsDir);
  const refused = await older.json(["install"]);
  expect(outcomes(refused).program).toBe("unchanged");
  expect(refused.notes[0]).toContain("The launcher runs version 1.10.0");
  expect((await launchJson(["status"])).version).toBe("1.10.0");
  await eventually(() => expect(copiesIn(bridge.paths.versionsDir)).toHaveLength(1));
  expect(await version({ AGENT_BRIDGE_ROOT: PROJECT_ROOT })).toBe(versionOf(PROJECT_ROOT));

  await bridge.stop();
  older.remove();
  fs.rmSync(bridge.paths.stateDir, { recursive: true });
  expect(await launchJson(["start"])).toMatchObject({
    version: "1.10.0",
    stateDir: bridge.paths.stateDir,
    installation: fs.realpathSync(kept.current),
  });
});

test("it finds a Node after its own has gone, and so does a daemon that ran on that", async () => {
  const { bridge, home, kept, installation, launch, launchJson } = newUser();
  const editorsNode = join(home, "editor 1", "node");
  fs.mkdirSync(dirname(editorsNode));
  fs.copyFileSync(process.execPath, editorsNode, fs.constants.COPYFILE_FICLONE);
  // A Node that is built on shared libraries, as conda-forge's is, looks for them beside its folder.
  fs.symlinkSync(join(process.execPath, "../../lib"), join(home, "lib"));
  await installation("1.0.0").json(["install"], editorsNode);
  expect((await launch(["--version"], { PATH: "" })).stdout).toBe("1.0.0");

  fs.rmSync(editorsNode);
  const tooOld = join(bridge.home, "old", "node");
  writeFile(tooOld, "#!/bin/sh\nexit 1\n", 0o755);
  const updated = join(home, ".vscode-server/cli/servers/Stable-2/server/node");
  writeFile(updated, `#!/bin/sh\necho updated >&2\nexec "${process.execPath}" "$@"\n`, 0o755);
  expect(await launch(["--version"], { PATH: dirname(tooOld) })).toMatchObject({
    stdout: "1.0.0",
    stderr: "updated",
  });

  const pid = bridge.daemonPid();
  expect((await launchJson(["demo"])).status).toBe("completed");
  expect(bridge.daemonPid()).toBe(pid);
  expect(fs.readFileSync(kept.runtimes, "utf8")).toBe(`${process.execPath}\n`);
});

test("an install moves to the Node on the PATH only if that has node:sqlite", async () => {
  const { home, installation, launch } = newUser();
  await installation("1.0.0").json(["install"]);
  const usesNodeOnPath = async (command: string, hasSqlite: boolean) => {
    const probe = `[ "$1" = -e ] && exit ${hasSqlite ? 0 : 1}`;
    writeFile(join(home, "new", "node"), `#!/bin/sh\n${probe}\necho on the PATH\n`, 0o755);
    const { stdout } = await launch([command, "--help"], { PATH: join(home, "new") });
    return stdout === "on the PATH";
  };
  expect(await usesNodeOnPath("install", true)).toBe(true);
  expect(await usesNodeOnPath("install", false)).toBe(false);
  expect(await usesNodeOnPath("start", true)).toBe(false);
});

test("of versions offered at once the newest stays, and unused copies are pruned", async () => {
  const home = scratchFolder();
  const { folder, current } = keptPaths(home);
  const offer = (version: string) => {
    writeFile(join(home, version, "package.json"), JSON.stringify({ version }));
    writeFile(join(home, version, "dist/daemon.js"), "");
    return keepProgram(home, join(home, version));
  };

  await Promise.all(["2.0.0", "2.0.0-beta.1", "1.0.0"].map(offer));
  await offer("1.5.0");
  expect(versionOf(current)).toBe("2.0.0");

  age(folder);
  await offer("3.0.0");
  expect(copiesIn(folder).map(versionOf).sort()).toEqual(["2.0.0", "3.0.0"]);
});

import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { readyDaemon } from "../../daemon/host/state-folder";
import { launchd } from "../../daemon/install/service/launchd";
import { eventually } from "../support/daemon";
import { lacks, pathOf } from "../support/needs";
import { scratchFolder } from "../support/scratch";
import { AWKWARD_NAME, doctor, newUser, outcomes, read, writeFile } from "./rig";

const UNIT = "agent-bridge.service";
const unitOf = (home: string) => join(home, ".config/systemd/user", UNIT);

describe.skipIf(lacks("systemd-analyze"))("the systemd unit", () => {
  test("passes systemd's own check, which reads back the PATH and folders", async () => {
    const { bridge, home, run, systemctl } = newUser();
    const PATH = `${bridge.env.PATH}:${home}/tools`;
    const lentByNpm = `${home}/node_modules/.bin:${home}/npm/node-gyp-bin`;
    const HTTPS_PROXY = "http://ada:dummy@127.0.0.1:9";
    const env = { PATH: `${lentByNpm}:.:${PATH}`, CODEX_HOME: join(home, "codex"), HTTPS_PROXY };
    await bridge.json(["install", "--service"], { env });
    expect(read(bridge.paths.envFile)).toBe(`HTTPS_PROXY='${HTTPS_PROXY}'\n`);
    expect(read(`${systemctl}.log`)).toBe(
      `--user daemon-reload\n--user enable ${UNIT}\n--user restart ${UNIT}\n`,
    );

    // It loads the file by itself, and contacts no manager.
    const XDG_RUNTIME_DIR = join(bridge.home, "run");
    mkdirSync(XDG_RUNTIME_DIR);
    const verify = (more = {}) =>
      run(pathOf("systemd-analyze"), ["--user", "verify", UNIT], { XDG_RUNTIME_DIR, ...more });
    expect(await verify()).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
    const { stdout: dump } = await verify({ SYSTEMD_LOG_LEVEL: "debug" });
    expect([...dump.matchAll(/^\s*Environment: (.*)$/gm)].map((match) => match[1])).toEqual([
      `PATH=${PATH}`,
      `AGENT_BRIDGE_STATE=${bridge.paths.stateDir}`,
      `AGENT_BRIDGE_CONFIG=${bridge.paths.configFile}`,
      "AGENT_BRIDGE_EXTRA_PATH=",
      `CODEX_HOME=${env.CODEX_HOME}`,
    ]);
    // The dump quotes as a shell does, and `$$` becomes `$` only when the command is run.
    const command = /Command Line: (.*)/.exec(dump)![1];
    const words = await run("/bin/sh", ["-c", `printf '%s\\n' ${command}`]);
    expect(words.stdout.replaceAll("$$", "$").split("\n")).toEqual([
      "/bin/sh",
      join(home, ".local/lib/agent-bridge/launcher"),
      "run-service",
    ]);
  });
});

test("with no manager it fails with the fix; a repeat mends it; an edited unit is kept", async () => {
  const { bridge, home, systemctl } = newUser();
  const service = async (...args: string[]) => outcomes(await bridge.json(args)).service;
  writeFile(`${systemctl}.unreachable`, "");
  const { exitCode, stdout } = await bridge.cli(["install", "--service"]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/FAILED +service .*Failed to connect to bus\n +Run this again/);
  expect((await doctor(bridge)).statuses.service).toBe("failed");

  rmSync(`${systemctl}.unreachable`);
  expect(await service("install", "--service")).toBe("updated");
  rmSync(`${systemctl}.log`);
  expect(await service("install", "--service")).toBe("unchanged");

  appendFileSync(unitOf(home), "[Service]\nNice=5\n");
  expect(await service("install", "--service")).toBe("kept");
  expect(await service("uninstall")).toBe("kept");
  expect(read(unitOf(home))).toContain("Nice=5");
  expect(read(`${systemctl}.log`)).not.toMatch(/restart|disable/);
});

test("its command stands by for another daemon and after a stop, and else takes over", async () => {
  const { bridge, kept, installation, run, launchJson } = newUser();
  const extension = installation("1.0.0");
  await extension.json(["install", "--service"]);
  extension.remove();
  const ready = () => readyDaemon(bridge.paths)?.pid;

  function startService() {
    const child = run("/bin/sh", [kept.launcher, "run-service"]);
    onTestFinished(() => void child.kill());
    let said = "";
    child.stderr.on("data", (text) => (said += text));
    return { child, says: (text: string) => eventually(() => expect(said).toContain(text)) };
  }

  const first = startService();
  await first.says(`a daemon (pid ${ready()}) is already running`);
  await bridge.kill();
  await first.says("Daemon ready");
  expect(ready()).toBe(first.child.pid);
  await launchJson(["stop"]);
  expect((await first.child).exitCode).toBe(0);

  const second = startService();
  await second.says("stopped deliberately");
  expect(bridge.daemonPid()).toBeUndefined();
  await launchJson(["start"]);
  await bridge.kill();
  await second.says("Daemon ready");

  // The manager ends it at a logout, which is no deliberate stop.
  second.child.kill();
  await second.child;
  expect([bridge.daemonPid(), existsSync(bridge.paths.stoppedFile)]).toEqual([undefined, false]);
});

describe.skipIf(lacks("python"))("the launchd agent", () => {
  test("is a property list that gives back the command and the variables", async () => {
    const command = ["/bin/sh", `/Users/${AWKWARD_NAME}/launcher`, "run-service"];
    const variables = { PATH: `/${AWKWARD_NAME}:/bin`, AGENT_BRIDGE_EXTRA_PATH: "" };
    const input = launchd("/Users/ada", {}).definition(command, variables);
    const toJson =
      "import json,plistlib,sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";
    const { stdout } = await execa(pathOf("python"), ["-c", toJson], { input });

    expect(JSON.parse(stdout)).toEqual({
      Label: "local.agent-bridge",
      ProgramArguments: command,
      EnvironmentVariables: variables,
      RunAtLoad: true,
      KeepAlive: true,
      ExitTimeOut: 30,
    });
  });

  test("is unloaded before it is loaded again", async () => {
    const home = scratchFolder();
    const standIn = `#!/bin/sh
case $1 in
  print) [ -s "$0.loaded" ] && echo "  state = running" ;;
  bootstrap) [ ! -s "$0.loaded" ] && echo "$3" > "$0.loaded" ;;
  bootout) : > "$0.loaded" ;;
esac
`;
    writeFile(join(home, "launchctl"), standIn, 0o755);
    const manager = launchd(home, { PATH: home });

    await manager.turnOn();
    await manager.turnOn();
    expect(read(join(home, "launchctl.loaded"))).toBe(`${manager.file}\n`);
    expect(await manager.isOn()).toBe(true);
    await manager.turnOff();
    expect(await manager.isOn()).toBe(false);
  });
});

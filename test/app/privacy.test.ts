import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openRpcSocket } from "../../daemon/client/client";
import { readLog } from "../../daemon/host/log";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { testBridge } from "../support/daemon";

const modeOf = (path: string) => (fs.statSync(path).mode & 0o777).toString(8);

test("a state folder with a 120-byte path works, and all of it is private", async () => {
  const homeBytes = Buffer.byteLength(testBridge().home);
  const bridge = testBridge({ stateDir: "s".repeat(119 - homeBytes) });
  const { stateDir, socket, tokenFile, database, logsDir } = bridge.paths;
  expect(Buffer.byteLength(stateDir)).toBe(120);
  fs.mkdirSync(stateDir, { mode: 0o755 });
  onTestFinished(() => fs.rmSync(dirname(socket), { recursive: true }));

  const { pid } = await (await bridge.connect()).call(daemonMethods.status, {});
  const inAnotherShell = { env: { TMPDIR: bridge.home, XDG_RUNTIME_DIR: bridge.home } };
  expect(await bridge.json(["status"], inAnotherShell)).toMatchObject({ pid });
  await expect(openRpcSocket(socket, "guess")).rejects.toMatchObject({ code: "unauthorized" });
  expect([stateDir, dirname(socket)].map(modeOf)).toEqual(["700", "700"]);
  expect([socket, tokenFile, database].map(modeOf)).toEqual(["600", "600", "600"]);

  await bridge.stop();
  expect(modeOf(join(logsDir, "daemon.log"))).toBe("600");
});

test("a shared folder of other files is refused as the state folder, and left as it is", async () => {
  const bridge = testBridge();
  const { stateDir } = bridge.paths;
  fs.mkdirSync(stateDir);
  fs.chmodSync(stateDir, 0o755);
  fs.writeFileSync(join(stateDir, "thesis.md"), "");

  await expect(bridge.connect()).rejects.toThrow("Set AGENT_BRIDGE_STATE to a folder of its own");
  expect([modeOf(stateDir), fs.readdirSync(stateDir)]).toEqual(["755", ["thesis.md"]]);
});

test("each start loads the .env, and secret values stay out of the log", async () => {
  // The daemon logs its agents' names, which lets these values reach a real log line.
  const [inherited, fromFile, configured] = ["inherited-value", "file-value", "config-value"];
  const agent = { runtime: "worker", command: "unused", env: { SOME_KEY: configured } };
  const bridge = testBridge({
    env: { SERVICE_TOKEN: inherited },
    config: {
      agents: { [inherited]: agent, [fromFile]: agent, [configured]: agent, plain: agent },
    },
  });
  fs.writeFileSync(bridge.paths.envFile, `ANYTHING=${fromFile}\n`, { mode: 0o600 });
  await bridge.connect();
  await bridge.stop();
  expect(readLog(bridge.paths.logsDir).find(({ msg }) => msg === "Daemon ready")?.agents).toEqual([
    ...Array(3).fill("[redacted]"),
    "plain",
  ]);

  fs.writeFileSync(bridge.paths.envFile, "PLAIN_WORKER_HOT_RELOAD=oops\n");
  await expect(bridge.connect()).rejects.toThrow("PLAIN_WORKER_HOT_RELOAD");
});

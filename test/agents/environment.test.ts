import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { testBridge } from "../support/daemon";
import { SCRIPTED_WORKER } from "../support/scripted-worker";
import { startRig } from "./rig";

it("passes the daemon's variables on, less secrets, the editor's and a parent agent's", async () => {
  const withheld = [
    ...["MATTERMOST_TOKEN", "VSCODE_IPC_HOOK_CLI", "CODE_SERVER_PARENT_PID", "ELECTRON_NO_ASAR"],
    ...["GIT_ASKPASS", "VSCODE_GIT_ASKPASS_MAIN", "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"],
    ...["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"],
    ...["CODEX_THREAD_ID", "CODEX_SANDBOX_NETWORK_DISABLED", "OPENAI_API_KEY"],
  ];
  const kept = ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_HOME", "LEVEL"];
  const env = Object.fromEntries([...withheld, ...kept].map((name) => [name, "inherited"]));
  const { report } = await startRig({
    env,
    section: { provider: "claude", env: { LEVEL: "its own" } },
  });

  const seen = (await report("thread")).env;

  expect(withheld.filter((name) => name in seen)).toEqual([]);
  expect(kept.filter((name) => name in seen)).toEqual(kept);
  expect(seen.LEVEL).toBe("its own");
});

it("finds a launcher in a usual folder, and lends it a Node, when the PATH is bare", async () => {
  const bridge = testBridge();
  const usualFolder = join(bridge.home, "my tools");
  fs.mkdirSync(usualFolder);
  Object.assign(bridge.env, { PATH: "", AGENT_BRIDGE_EXTRA_PATH: usualFolder });
  const launcher = `#!/usr/bin/env node
    process.env.SAW = String(process.env.ELECTRON_RUN_AS_NODE);
    require(${JSON.stringify(SCRIPTED_WORKER)});`;
  fs.writeFileSync(join(usualFolder, "launcher"), launcher, { mode: 0o755 });
  const section = { command: "launcher", args: [join(bridge.home, "echo")] };
  const { report } = await startRig({ bridge, section });

  expect((await report("thread")).env.SAW).toBe("undefined");
});

it("runs a worker in the config's folder, and logs what it writes to standard error", async () => {
  const rig = await startRig({ section: { args: ["worker.js", "../../echo"] } });
  const source = `console.error("\\x1b[31mwarming up"); require(${JSON.stringify(SCRIPTED_WORKER)});`;
  fs.writeFileSync(join(dirname(rig.bridge.paths.configFile), "worker.js"), source);

  await rig.report("thread");

  const line = { agent: "echo", generation: 1, stderr: "warming up" };
  expect(rig.logged).toContainEqual(expect.objectContaining(line));
});

// Takes the built program through its life on a Windows Node under Wine: the demo, a conversation
// with the scripted worker, a crash, a stop and an editor's update.
// Wine is not Windows, so this is no part of CI.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { spawnSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { buildSync } from "esbuild";

const node = process.env.AGENT_BRIDGE_TEST_WINDOWS_NODE;
if (!node) throw new Error("Set AGENT_BRIDGE_TEST_WINDOWS_NODE to a node.exe, and install Wine.");

const home = fs.mkdtempSync(join(tmpdir(), "bridge-wine-"));
const onWindows = (path) => `Z:${resolve(path).replaceAll("/", "\\")}`;
const env = {
  HOME: home,
  PATH: "/usr/bin:/bin",
  WINEPREFIX: join(home, "wine"),
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree,mshtml=",
  AGENT_BRIDGE_STATE: onWindows(join(home, "state")),
  AGENT_BRIDGE_CONFIG: onWindows(join(home, "config.yaml")),
};

/** Node starts under Wine only if its standard streams are files. */
function run(program, ...args) {
  const [stdout, stderr] = ["stdout", "stderr"].map((name) => join(home, name));
  const stdio = [
    fs.openSync(import.meta.filename),
    fs.openSync(stdout, "w"),
    fs.openSync(stderr, "w"),
  ];
  const { status } = spawnSync(program, args, { env, cwd: home, stdio, timeout: 180_000 });
  stdio.forEach((file) => fs.closeSync(file));
  const output = fs.readFileSync(stdout, "utf8");
  assert.equal(status, 0, `${args.join(" ")}\n${output}\n${fs.readFileSync(stderr, "utf8")}`);
  return output;
}

const bridge = (...args) =>
  JSON.parse(run("wine", node, onWindows("dist/cli.js"), ...args, "--json"));

/** Wine's own tasklist prints nothing, so this asks Linux for the processes of this run. */
function running(program) {
  const isOurs = (pid) => {
    try {
      const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
      return read("comm").startsWith(program) && read("environ").includes(env.WINEPREFIX);
    } catch {
      return false;
    }
  };
  return fs.readdirSync("/proc").filter(isOurs).length;
}

async function untilNoneRuns(program) {
  for (let tries = 0; running(program) > 0; tries += 1) {
    assert.ok(tries < 30, "A process was left behind.");
    await delay(1000);
  }
}

async function step(name, check) {
  await check();
  console.log(`ok: ${name}`);
}

const worker = join(home, "worker.js");
const entryPoints = ["test/support/scripted-worker/main.ts"];
buildSync({ entryPoints, outfile: worker, bundle: true, platform: "node" });
fs.mkdirSync(join(home, "echo", "sessions"), { recursive: true });
const args = [worker, join(home, "echo")].map(onWindows);
const agents = { echo: { runtime: "worker", command: onWindows(node), args } };
fs.writeFileSync(join(home, "config.yaml"), JSON.stringify({ agents }));
const ask = (text) => bridge("ask", "--agent", "echo", "--thread", "wine", text);

try {
  run("wine", "winecfg", "-v", "win10");
  await step("the daemon starts", () => bridge("start"));
  await step("the demo completes", () => assert.equal(bridge("demo").status, "completed"));
  await step("a conversation is answered", () =>
    assert.match(ask("First words").answer, /First words/),
  );
  await step("a reload keeps the thread", () => {
    assert.equal(bridge("reload", "echo").generation, 2);
    assert.equal(ask("Second words").generation, 2);
  });
  await step("a killed daemon leaves no worker, and the next takes over", async () => {
    assert.ok(running("node.exe") > 1);
    run("wine", node, "-e", `process.kill(${bridge("status").pid})`);
    await untilNoneRuns("node.exe");
    assert.equal(ask("Third words").number, 3);
  });
  await step("a stop leaves nothing", async () => {
    bridge("stop");
    await untilNoneRuns("node.exe");
  });
  await step("a daemon that an editor starts outlasts the editor's program", async () => {
    const editor = join(home, "editor");
    fs.mkdirSync(editor);
    fs.copyFileSync(node, join(editor, "Code.exe"));
    for (const name of fs.readdirSync(dirname(node)).filter((each) => each.endsWith(".dll"))) {
      fs.copyFileSync(join(dirname(node), name), join(editor, name));
    }
    fs.writeFileSync(join(editor, "electron.js"), 'process.versions.electron = "37.0.0";');
    const files = [join(editor, "electron.js"), "dist/cli.js"].map(onWindows);
    run("wine", join(editor, "Code.exe"), "--require", ...files, "start");
    const { pid } = bridge("status");

    // An update ends every process that runs that program, and replaces its files.
    await untilNoneRuns("Code.exe");
    fs.rmSync(editor, { recursive: true });
    assert.equal(bridge("demo").status, "completed");
    assert.equal(bridge("status").pid, pid);
    bridge("stop");
    await untilNoneRuns("agent-bridge");
  });
} finally {
  // Ends only what runs in this run's own prefix.
  spawnSync("wineserver", ["-k"], { env });
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

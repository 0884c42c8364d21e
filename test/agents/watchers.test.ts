import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually, testBridge } from "../support/daemon";
import { isRunning } from "../support/processes";
import { script, SCRIPTED_WORKER, ScriptedAgent } from "../support/scripted-worker";
import { startRig } from "./rig";

function saveByRename(file: string, text: string): void {
  fs.writeFileSync(`${file}.tmp`, text);
  fs.renameSync(`${file}.tmp`, file);
}

describe("a watched file", () => {
  it("swaps the worker once a burst of saves has ended, however it is saved", async () => {
    const rig = await startRig({ section: { watch: ["worker.py", "lib"] } });
    const folder = dirname(rig.bridge.paths.configFile);
    fs.mkdirSync(join(folder, "lib/__pycache__"), { recursive: true });
    await rig.report("thread");

    for (const text of ["a", "ab", "abc"]) {
      saveByRename(join(folder, "worker.py"), text);
      await rig.look(1);
    }
    await rig.hurryUntil(() => expect(rig.status().generation).toBe(2));
    fs.writeFileSync(join(folder, "lib/tools.py"), "new");
    await rig.hurryUntil(() => expect(rig.status().generation).toBe(3));
    fs.writeFileSync(join(folder, "lib/__pycache__/tools.pyc"), "cache");
    await rig.look(3);

    // A reload waits for any swap that the watchers asked for.
    expect((await rig.registry.reload("echo")).generation).toBe(4);
  });

  it.each([
    ["the config", { section: { watch: ["worker.py"], hot_reload: false } }],
    ["a variable", { section: { watch: ["worker.py"] }, env: { ECHO_WORKER_HOT_RELOAD: "0" } }],
  ])("is left alone when %s switches the watchers off", async (_, options) => {
    const rig = await startRig(options);
    await rig.report("thread");
    fs.writeFileSync(join(dirname(rig.bridge.paths.configFile), "worker.py"), "changed");
    rig.configure({ ...options.section, model: "larger" });
    await rig.look(4);

    expect(rig.status().problem).toContain("The config changed (model).");
    expect((await rig.registry.reload("echo")).generation).toBe(2);
    expect((await rig.report("thread")).model).toBe("larger");
  });
});

describe("the config file", () => {
  it("swaps only the agent whose section changed, and a broken file changes nothing", async () => {
    const { bridge, configure, report, hurryUntil, status, registry } = await startRig();
    const others = { other: new ScriptedAgent(join(bridge.home, "other")).section() };
    configure({}, others);
    await Promise.all([report("one"), report("two", "other")]);

    bridge.writeConfig("agents:\n  echo: { modle: larger }\n");
    await hurryUntil(() => expect(status().problem).toContain("modle"));
    await expect(registry.reload("echo")).rejects.toMatchObject({ code: "bad_config" });
    bridge.writeConfig({ agents: { "demo-a": others.other } });
    await expect(registry.reload("demo-a")).rejects.toThrow("belongs to the demo");
    expect((await report("one")).generation).toBe(1);

    configure({ model: "larger" }, others);
    await hurryUntil(() => expect(status()).toMatchObject({ generation: 2, problem: null }));
    expect((await report("one")).model).toBe("larger");
    expect((await registry.reload("other")).generation).toBe(2);
  });

  it.each([
    ["access", { access: "write" }],
    ["env", { env: { LEVEL: "2" } }],
    ["args", { args: [SCRIPTED_WORKER, "elsewhere"] }],
    ["command", { command: "node" }],
    ["runtime", { runtime: "acp" }],
  ])("holds a changed %s back, even from an agent not yet started", async (key, change) => {
    const { configure, look, status, registry } = await startRig();
    const before = registry.settings("echo");
    configure({ ...change, model: "larger" });
    await look(3);

    expect(registry.settings("echo")).toEqual(before);
    expect(status().problem).toMatch(new RegExp(`${key}.*Run "agent-bridge reload echo"`));
  });

  it("applies a held change on an explicit reload only, not on a watcher's swap", async () => {
    const section = { access: "read-only", watch: ["worker.py"] };
    const { bridge, configure, report, hurryUntil, status, registry } = await startRig({ section });
    await report("thread");
    configure({ ...section, access: "write", env: { LEVEL: "2" } });
    await hurryUntil(() => expect(status().problem).toContain("(env, access)"));
    fs.writeFileSync(join(dirname(bridge.paths.configFile), "worker.py"), "changed");
    await hurryUntil(() => expect(status().generation).toBe(2));
    expect(registry.settings("echo").access).toBe("read-only");
    expect((await report("thread")).env.LEVEL).toBeUndefined();

    expect(await registry.reload("echo")).toMatchObject({ generation: 3, problem: null });
    expect(registry.settings("echo").access).toBe("write");
    expect((await report("thread")).env.LEVEL).toBe("2");
  });

  it("leaves the generation alone after a held change is rejected, and then undone", async () => {
    const { configure, report, look, hurryUntil, status, registry, agent } = await startRig();
    await report("thread");
    configure({ command: "no-such-program" });
    await expect(registry.reload("echo")).rejects.toThrow("generation 1 stays");
    await look(4);
    expect(status().problem).toContain("no-such-program");

    configure();
    await hurryUntil(() => expect(status().problem).toBeNull());
    await look(3);
    expect((await registry.reload("echo")).generation).toBe(2);
    expect(agent.journal("started")).toHaveLength(2);
  });

  it("lets a removed agent finish, and takes it back with its number and its guard", async () => {
    const rig = await startRig();
    const { bridge, agent, registry } = rig;
    const running = rig.start("thread", script({ hold: "running" }));
    const { pid } = await agent.holding("running");

    bridge.writeConfig({ agents: { added: agent.section() } });
    await rig.hurryUntil(() => expect(registry.names()).toEqual(["added"]));
    const refused = await rig.start("new", "hello").result;
    expect(refused.failure.message).toContain('There is no agent "echo"');
    agent.release("running");
    expect((await running.result).status).toBe("completed");
    await eventually(() => expect(isRunning(pid)).toBe(false));
    expect(rig.broadcasts).toContainEqual({
      topic: "agent",
      subject: "echo",
      payload: { type: "removed" },
    });

    rig.configure({ access: "write" });
    expect((await rig.report("thread")).generation).toBe(2);
    expect(registry.settings("echo").access).toBe("ask");
  });
});

describe("a built-in worker", () => {
  /** The scripted worker stands in for the bundle, and an empty program for the CLI. */
  async function builtIn() {
    const bridge = testBridge();
    const agent = new ScriptedAgent(join(bridge.home, "echo"));
    const bundles = { own: join(bridge.home, "own"), installed: join(bridge.home, "installed") };
    const bundle = (from: string) =>
      `process.argv[2] = ${JSON.stringify(agent.dir)}; process.env.FROM = "${from}";
       require(${JSON.stringify(SCRIPTED_WORKER)});`;
    for (const [name, folder] of Object.entries(bundles)) {
      fs.mkdirSync(folder);
      fs.writeFileSync(join(folder, "codex.js"), bundle(name));
    }
    function install(version: string): void {
      fs.writeFileSync(join(bridge.home, version), "", { mode: 0o755 });
      fs.symlinkSync(join(bridge.home, version), join(bridge.home, "link"));
      fs.renameSync(join(bridge.home, "link"), join(bridge.bin, "codex"));
    }
    const rig = await startRig({ bridge, bundles, config: {} });
    const run = () => rig.report("thread", "codex");
    const file = join(bundles.installed, "codex.js");
    return { ...rig, bundles, bundle, install, run, file };
  }

  it("appears when its CLI is installed, and follows the CLI's link to a new version", async () => {
    const { registry, install, hurryUntil, run, status, look } = await builtIn();
    await look(3);
    expect(registry.names()).toEqual([]);
    install("v1");
    await hurryUntil(() => expect(registry.names()).toEqual(["codex"]));
    expect((await run()).env).not.toHaveProperty("ELECTRON_RUN_AS_NODE");

    install("v2");
    await hurryUntil(() => expect(status("codex").generation).toBe(2));
  });

  it("follows its installation's bundle, and outlives one that is broken or gone", async () => {
    const rig = await builtIn();
    const { hurryUntil, run, file } = rig;
    const status = () => rig.status("codex");
    rig.install("v1");
    expect((await run()).env.FROM).toBe("installed");

    saveByRename(file, rig.bundle("rebuilt"));
    await hurryUntil(() => expect(status().generation).toBe(2));
    expect((await run()).env.FROM).toBe("rebuilt");

    saveByRename(file, "syntax error");
    await hurryUntil(() => expect(status().problem).toContain("generation 2 stays"));
    await rig.start("thread", script({ crash: true }), { agent: "codex" }).result;
    await hurryUntil(() => expect(status().generation).toBe(3));
    expect((await run()).env.FROM).toBe("own");

    fs.rmSync(rig.bundles.installed, { recursive: true });
    expect((await rig.registry.reload("codex")).problem).toBeNull();
    expect((await run()).env.FROM).toBe("own");
  });
});

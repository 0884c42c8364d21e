import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import type { TurnHooks, TurnOrder } from "../../daemon/agents/agents";
import { ProcessLedger } from "../../daemon/agents/process-ledger";
import { Registry } from "../../daemon/agents/registry";
import { LOOK_INTERVAL_MS } from "../../daemon/agents/watch";
import { spawnWorker } from "../../daemon/agents/worker-process";
import { ConfigFile } from "../../daemon/config/config-file";
import type { Clock } from "../../daemon/host/clock";
import { openStore } from "../../daemon/store/open-store";
import { eventually, PROJECT_ROOT, type TestBridge, testBridge } from "../support/daemon";
import { type Report, script, ScriptedAgent } from "../support/scripted-worker";
import { ManualClock } from "../support/manual-clock";

interface Options {
  /** Added to the section of the agent "echo". */
  section?: object;
  sessions?: object;
  env?: Record<string, string>;
  clock?: Clock;
  bundles?: { own: string; installed: string };
  bridge?: TestBridge;
  /** In place of a config that holds "echo". */
  config?: object;
  /** Of the turns that it starts, which work in the home folder. */
  access?: "write" | "full";
}

/** The registry in this process, on a clock that the test moves, with real workers beneath it. */
export async function startRig(options: Options = {}) {
  const bridge = options.bridge ?? testBridge({ env: options.env });
  const { paths, env } = bridge;
  const agent = new ScriptedAgent(join(bridge.home, "echo"));
  const configure = (section = options.section, others = {}) =>
    bridge.writeConfig({
      agents: { echo: agent.section(section), ...others },
      sessions: options.sessions,
    });
  if (options.config) bridge.writeConfig(options.config);
  else configure();

  mkdirSync(paths.stateDir, { recursive: true });
  const store = await openStore(paths.database);
  const logged: any[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  const broadcasts: any[] = [];
  const clock = new ManualClock();
  const built = join(PROJECT_ROOT, "dist/workers");
  const registry = new Registry({
    config: new ConfigFile(paths, env),
    paths,
    env,
    clock: options.clock ?? clock,
    log,
    events: { broadcast: (event) => broadcasts.push(event) },
    processes: new ProcessLedger(store, log),
    spawnWorker,
    bundles: options.bundles ?? { own: built, installed: built },
  });
  let expectsErrors = false;
  onTestFinished(async () => {
    await registry.dispose();
    const recorded = store.all("SELECT label FROM process_families");
    await store.close();
    expect(recorded).toEqual([]);
    expect(agent.journal("two_writers")).toEqual([]);
    expect(logged.filter(({ level }) => level >= 50 && !expectsErrors)).toEqual([]);
  });

  const resumes = new Map<string, any>();

  /** Starts a turn as a conversation would, resuming the key's session. */
  function start(key: string, prompt: string, more: Partial<TurnOrder & TurnHooks> = {}) {
    const { onEvent, callTool, requestPermission, askQuestion, ...order } = more;
    const events: any[] = [];
    const { access = "write" } = options;
    const session = { key, cwd: bridge.home, access, web: false, tools: [] };
    const turn = registry.executeTurn(
      {
        agent: "echo",
        turnId: randomUUID(),
        session: { ...session, resume: resumes.get(key) },
        prompt,
        ...order,
      },
      {
        onEvent(event) {
          events.push(event);
          if (event.type === "session") resumes.set(key, event.session.resume);
          onEvent?.(event);
        },
        callTool: callTool ?? (() => Promise.reject(new Error("No tool was expected."))),
        requestPermission,
        askQuestion,
      },
    );
    let ended = false;
    void turn.result.then(() => (ended = true));
    return { turn, result: turn.result as Promise<any>, events, hasEnded: () => ended };
  }

  async function report(key: string, agentName = "echo"): Promise<Report> {
    const result = await start(key, script({ report: true }), { agent: agentName }).result;
    expect(result, JSON.stringify(result)).toMatchObject({ status: "completed" });
    // The session goes idle just after the result.
    await setImmediate();
    return JSON.parse(result.text);
  }

  /** Skips the waits of watchers and back-offs until `check` passes. */
  function hurryUntil(check: () => unknown) {
    return eventually(() => {
      clock.hurry(LOOK_INTERVAL_MS);
      return check();
    });
  }

  /** Lets the watchers finish that many looks. */
  async function look(times: number): Promise<void> {
    for (let done = 0; done < times; done += 1) {
      clock.hurry(LOOK_INTERVAL_MS);
      await eventually(() => expect(clock.pending(LOOK_INTERVAL_MS)).not.toEqual([]));
    }
  }

  return {
    ...{ bridge, agent, registry, clock, store, logged, broadcasts },
    ...{ configure, start, report, hurryUntil, look },
    status: (name = "echo") => registry.status().find((status) => status.name === name)!,
    allowErrors: () => (expectsErrors = true),
  };
}

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { vi } from "vitest";
import writeFileAtomic from "write-file-atomic";
import type { TestBridge } from "./daemon";
import { quickNode } from "./needs";
import type { Behaviour, Entry } from "./scripted-worker/script";

export { script } from "./scripted-worker/script";
export type { Behaviour, Entry, Report, Step } from "./scripted-worker/script";

export const SCRIPTED_WORKER = resolve("test/support/dist/scripted-worker.js");
/** The behaviour of a seat that plays a report, and holds its analysis until `release("analysis")`. */
export const HELD_REPORT: Behaviour = { module: resolve("test/support/dist/held-report.mjs") };

/**
 * A test's handle on an agent whose workers are real processes on the real harness. They echo a
 * prompt, unless it holds a `script(...)`:
 *
 *     const agent = new ScriptedAgent(join(home, "scripted"));
 *     const config = { agents: { echo: agent.section({ access: "write" }) } };
 *     ask(script({ say: "one " }, { hold: "gate" }, { say: "two" }));
 *     await agent.holding("gate");
 *     agent.release("gate");
 */
export class ScriptedAgent {
  constructor(
    readonly dir: string,
    behaviour: Behaviour = {},
  ) {
    mkdirSync(join(dir, "sessions"), { recursive: true });
    mkdirSync(join(dir, "released"), { recursive: true });
    this.behave(behaviour);
  }

  /** Its entry under `agents:` in a config file. */
  section(extra: object = {}) {
    const args = [SCRIPTED_WORKER, this.dir];
    return { runtime: "worker", command: quickNode(), args, ...extra };
  }

  /** Replaces the behaviour, also of workers that already run. */
  behave(behaviour: Behaviour): void {
    writeFileAtomic.sync(join(this.dir, "behaviour.json"), JSON.stringify(behaviour));
  }

  /** Lets every hold of that name pass, now and later. */
  release(name: string): void {
    writeFileSync(join(this.dir, "released", name), "");
  }

  /** Deletes a stored session, so that the next attempt to open it fails with `session_lost`. */
  loseSession(sessionId: string): void {
    rmSync(join(this.dir, "sessions", `${sessionId}.json`));
  }

  /** What its workers did, oldest first. A `turn` has `key`, `prompt` and the whole `request`. */
  journal(type?: Entry["type"]): Entry[] {
    const file = join(this.dir, "journal.jsonl");
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    const entries: Entry[] = lines.map((line) => JSON.parse(line));
    return entries.filter((entry) => type === undefined || entry.type === type);
  }

  /** Resolves with the first entry of that type that has those details. */
  waitFor(type: Entry["type"], details: object = {}): Promise<Entry> {
    const matches = (entry: Entry) =>
      Object.entries(details).every(([name, value]) => entry[name] === value);
    const find = () => {
      const entry = this.journal(type).find(matches);
      if (!entry) throw new Error(`No worker recorded ${type} ${JSON.stringify(details)}.`);
      return entry;
    };
    return vi.waitFor(find, { timeout: 60_000, interval: 10 });
  }

  holding(name: string): Promise<Entry> {
    return this.waitFor("holding", { name });
  }

  /** Resolves once a `spawn` step has run, with `runtimePid` and `toolPid`. */
  spawned(): Promise<Entry> {
    return this.waitFor("spawned");
  }

  /** Every process that its workers were, or started. */
  pids(): number[] {
    const pids = this.journal().flatMap((entry) => [entry.pid, entry.runtimePid, entry.toolPid]);
    return [...new Set(pids.filter(Boolean))];
  }
}

/** Writes a config whose only agent is a scripted one of that name. */
export function soleAgent(bridge: TestBridge, name: string, behaviour?: Behaviour): ScriptedAgent {
  const agent = new ScriptedAgent(join(bridge.home, name), behaviour);
  bridge.writeConfig({ agents: { [name]: agent.section() } });
  return agent;
}

import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { ProcessLedger } from "../../daemon/agents/process-ledger";
import { Sandbox } from "../../daemon/repository/sandbox/sandbox";
import { Collaborations } from "../../daemon/collaboration/collaborations";
import { MODES } from "../../daemon/collaboration/modes/modes";
import { configFileSchema } from "../../daemon/config/schema";
import { codingMethods } from "../../daemon/protocol/coding-api";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { parseParams } from "../../daemon/client/rpc";
import { EventLog } from "../../daemon/store/event-log";
import { openStore } from "../../daemon/store/open-store";
import { type FileMap, writeFiles } from "../support/git-repository";
import { ManualClock } from "../support/manual-clock";
import { quickNode } from "../support/needs";
import { except, FakeAgents, type Player } from "./fake-agents";

/** The real coordinator, tools, gate and store, with agents that are plain functions. */
export class Rig {
  readonly stateDir = mkdtempSync(join(tmpdir(), "collaboration-"));
  readonly configFile = join(this.stateDir, "config.yaml");
  readonly clock = new ManualClock(Date.UTC(2026, 0, 1));
  readonly agents: FakeAgents;
  readonly events: any[] = [];
  private readonly errors: unknown[] = [];
  id = "";
  config: object = {};
  modes: object = MODES;
  /** The daemon's. Its home folder is the state folder. */
  readonly env: Record<string, string> = { PATH: `${dirname(quickNode())}:/usr/bin:/bin` };
  service!: Collaborations;
  store: any;
  sandbox!: Sandbox;

  constructor(player?: Player) {
    this.agents = new FakeAgents(player);
    onTestFinished(async () => {
      await this.close();
      rmSync(this.stateDir, { recursive: true, force: true });
      expect([...this.agents.errors, ...this.errors]).toEqual([]);
    });
  }

  async open(): Promise<void> {
    this.store = await openStore(join(this.stateDir, "bridge.sqlite"));
    const events = new EventLog(this.store);
    events.listen((event) => this.events.push(event.payload));
    const quiet = () => {};
    const log = {
      debug: quiet,
      info: quiet,
      warn: quiet,
      error: (entry) => this.errors.push(entry),
    };
    const host = { home: this.stateDir, env: this.env };
    this.sandbox = new Sandbox(new ProcessLedger(this.store, log), host);
    this.service = new Collaborations({
      modes: this.modes,
      store: this.store,
      events,
      agents: this.agents,
      config: {
        path: this.configFile,
        current: () => ({ ...configFileSchema.parse(this.config), agents: [] }),
        reload: () => (this.config = parse(readFileSync(this.configFile, "utf8"))),
      },
      sandbox: this.sandbox,
      paths: {
        home: this.stateDir,
        stateDir: this.stateDir,
        artifactsDir: join(this.stateDir, "artifacts"),
      },
      programDir: process.cwd(),
      clock: this.clock,
      log,
      newId: () => randomBytes(6).toString("hex"),
    } as any);
    this.service.recover();
  }

  async close(deliberate = false): Promise<void> {
    await this.service.stop({ deliberate });
    await this.store.close();
  }

  async restart(deliberate = false): Promise<void> {
    await this.close(deliberate);
    await this.open();
  }

  /** Calls a method on the run that was started last. */
  async call(name: keyof typeof collaborationMethods, params: object = {}): Promise<any> {
    const withId = ["start", "check", "demo", "list"].includes(name)
      ? params
      : { id: this.id, ...params };
    return (this.service.handlers[name] as any)(parseParams(collaborationMethods[name], withId));
  }

  async callCoding(name: keyof typeof codingMethods, params: object = {}): Promise<any> {
    const withId = ["propose", "cleanCaches"].includes(name) ? params : { id: this.id, ...params };
    const parsed = parseParams(codingMethods[name], withId);
    return (this.service.codingHandlers[name] as any)(parsed);
  }

  /** Thorough, unless `params` names a depth or leaves it undefined. */
  async start(params: object = {}): Promise<any> {
    const usual = { goal: "What colour is the sky?", depth: "thorough" };
    const summary = await this.call("start", { ...usual, ...params });
    this.id = summary.id;
    return summary;
  }

  /** Waits until nothing runs, and gives the run in full. */
  async rest(): Promise<any> {
    await until(async () => {
      const { status, working } = await this.call("summary");
      return status !== "running" && working.length === 0;
    });
    return this.call("get");
  }

  /** Answers an item, and waits until nothing runs again. */
  async decide(item: string, text: string): Promise<any> {
    await this.call("decide", { item, text });
    return this.rest();
  }

  async expectVerified(): Promise<void> {
    expect(await this.call("verify")).toMatchObject({ ok: true });
  }

  async messages(): Promise<any[]> {
    return (await this.call("messages")).messages;
  }

  path(name = ""): string {
    return join(this.stateDir, "artifacts", this.id, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  receipt(): any {
    return JSON.parse(this.read("receipt.json"));
  }

  /** Writes files into the home folder, and gives their paths. */
  put(files: FileMap): string[] {
    writeFiles(this.stateDir, files);
    return Object.keys(files).map((name) => join(this.stateDir, name));
  }
}

export function until(condition: () => unknown): Promise<unknown> {
  return vi.waitUntil(condition, { timeout: 60_000, interval: 5 });
}

export async function openRig(player?: Player): Promise<Rig> {
  const rig = new Rig(player);
  await rig.open();
  return rig;
}

export async function startRun(player?: Player, params: object = {}): Promise<Rig> {
  const rig = await openRig(player);
  await rig.start(params);
  return rig;
}

/** A run that has reached the named turn, and waits there until `latch` opens. */
export async function heldIn(name: string, others: Record<string, Player> = {}, then?: Player) {
  const latch = new Latch();
  const held: Player = (turn) => latch.wait().then(() => then?.(turn));
  const rig = await startRun(except({ ...others, [name]: held }));
  await latch.reached;
  return { rig, latch, call: rig.agents.turn(name).call };
}

/** A place where a scripted turn waits until the test lets it go on. */
export class Latch {
  private arrive!: () => void;
  open!: () => void;
  readonly reached = new Promise<void>((resolve) => (this.arrive = resolve));
  private readonly opened = new Promise<void>((resolve) => (this.open = resolve));

  wait(): Promise<void> {
    this.arrive();
    return this.opened;
  }
}

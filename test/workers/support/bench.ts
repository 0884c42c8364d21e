import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from "vitest";
import { processIdentity } from "../../../daemon/host/process-identity";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import { WORKER_PROTOCOL_VERSION, type WorkerSettings } from "../../../daemon/protocol/worker";
import { eventually } from "../../support/daemon";
import { type RealAgentOptions, setUpRealAgents } from "../../support/real-agents";
import {
  type Call,
  playCalls,
  type ScriptedModel,
  startScriptedModel,
} from "../../support/scripted-model";
import { onePixelPng } from "./fixtures";
import type { Runtime } from "./runtimes";
import { type TurnOptions, WorkerClient } from "./worker-client";

/** A throwaway home and a scripted model, in which to run one runtime's workers. */
export class Bench {
  home!: string;
  /** Stands for the bridge's state folder. */
  protectedDir!: string;
  /** Stands for its .env file. */
  protectedFile!: string;
  env!: Record<string, string>;
  model!: ScriptedModel;
  /** Started by `sharedBench`. */
  worker!: WorkerClient;
  /** Of the program behind the last worker that started. */
  version = "";
  private readonly workers: WorkerClient[] = [];

  constructor(readonly runtime: Runtime) {}

  async open(options: Partial<RealAgentOptions> = {}): Promise<this> {
    this.home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bridge-worker-")));
    this.protectedDir = this.folder("bridge state (private)");
    this.protectedFile = this.file("config/.env", "");
    this.model = await startScriptedModel();
    const setup = { home: this.home, modelUrl: this.model.url, ...this.runtime.setup, ...options };
    // Agents may write to the temporary folder, so it must not be the one that holds the home.
    this.env = { ...setUpRealAgents(setup).env, TMPDIR: this.folder("tmp") };
    return this;
  }

  async tryWorker(settings: Partial<WorkerSettings> = {}) {
    const bundle = resolve(`dist/workers/${this.runtime.worker}.js`);
    const worker =
      this.runtime.worker === "worker"
        ? new WorkerClient(this.runtime.command, this.runtime.args!, this.env)
        : new WorkerClient(process.execPath, [bundle], this.env);
    this.workers.push(worker);
    const answer = await worker.call("initialize", {
      protocolVersion: WORKER_PROTOCOL_VERSION,
      agent: this.runtime.worker,
      generation: this.workers.length,
      command: this.runtime.command,
      args: this.runtime.args ?? [],
      dataDir: this.folder(join(this.protectedDir, "agent")),
      protectedPaths: [this.protectedDir, this.protectedFile, join(this.home, "absent.yaml")],
      ...settings,
    });
    return { worker, answer };
  }

  async startWorker(settings: Partial<WorkerSettings> = {}): Promise<WorkerClient> {
    const { worker, answer } = await this.tryWorker(settings);
    if (!answer.ok) expect.fail(answer.failure.message);
    this.version = answer.info.version;
    return worker;
  }

  /** A new session with a folder of its own. */
  session(spec: Partial<SessionSpec> = {}): SessionSpec {
    const key = randomUUID();
    const cwd = this.folder(`work-${key}`);
    return { key, cwd, access: "full", web: false, tools: [], ...spec };
  }

  /** Has the model make these calls in one turn, and returns what it was told. */
  async attempt(session: SessionSpec, calls: Call[], options: TurnOptions = {}) {
    const results = playCalls(this.model, calls, "Tried.");
    const turn = await this.worker.complete(session, "Try it.", options);
    expect(results).toHaveLength(calls.length);
    return Object.assign(turn, { results });
  }

  get lastRequest() {
    return this.model.requests.at(-1)!;
  }

  folder(path: string): string {
    fs.mkdirSync(resolve(this.home, path), { recursive: true });
    return resolve(this.home, path);
  }

  file(path: string, content: string | Buffer): string {
    const file = resolve(this.home, path);
    this.folder(dirname(file));
    fs.writeFileSync(file, content, { mode: 0o755 });
    return file;
  }

  /** Adds keys to a JSON file that exists. */
  addToJson(path: string, keys: object): void {
    const before = JSON.parse(fs.readFileSync(resolve(this.home, path), "utf8"));
    this.file(path, JSON.stringify({ ...before, ...keys }));
  }

  git(cwd: string, ...args: string[]): string {
    return execFileSync("git", args, { cwd, env: this.env, encoding: "utf8" });
  }

  /** A PNG file, as an attachment. */
  image(name = "dot.png", content = onePixelPng) {
    return { path: this.file(`in/${name}`, content), name, mimeType: "image/png" };
  }

  /** The command lines of all that runs in this home. Outside Linux, only what workers report. */
  processes(): string[] {
    if (process.platform !== "linux") {
      return this.workers.flatMap(({ pids }) => [...pids].filter(processIdentity)).map(String);
    }
    const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return pids
      .filter((pid) => procFile(pid, "environ").split("\0").includes(`HOME=${this.home}`))
      .map((pid) => procFile(pid, "cmdline").replaceAll("\0", " "));
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.shutDown()));
    await this.model.close();
    await eventually(() => expect(this.processes()).toEqual([]));
    fs.rmSync(this.home, { recursive: true, force: true });
    expect(this.workers.flatMap(({ violations }) => violations)).toEqual([]);
  }
}

/** One bench and one worker for the tests of a `describe`. */
export function sharedBench(runtime: Runtime, prepare?: (bench: Bench) => void): Bench {
  const bench = new Bench(runtime);
  beforeAll(async () => {
    await bench.open();
    prepare?.(bench);
    bench.worker = await bench.startWorker();
  });
  beforeEach(() => {
    bench.model.script = () => "ok";
    bench.model.requests.length = 0;
  });
  afterAll(() => bench.close());
  return bench;
}

/** A bench for the running test alone, with no worker yet. */
export async function ownBench(runtime: Runtime, options?: Partial<RealAgentOptions>) {
  const bench = await new Bench(runtime).open(options);
  onTestFinished(() => bench.close());
  return bench;
}

/** Empty for a process that has ended meanwhile, or is another user's. */
function procFile(pid: string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

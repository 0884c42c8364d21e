import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import type { DaemonClient } from "../../daemon/client/client";
import { lockHolder } from "../../daemon/client/daemon-lock";
import { ensureDaemon, stopDaemon } from "../../daemon/client/launcher";
import { type Paths, resolvePaths } from "../../daemon/host/paths";
import { isRunning, processesOf } from "./processes";

export const PROJECT_ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/[\\/]$/, "");

const AGENT_COMMANDS = ["codex", "claude", "pi", "gemini"];
const SYSTEM_FOLDERS = ["/usr/bin", "/bin"];

export interface BridgeOptions {
  /** The text of config.yaml, or a value to write as YAML. */
  config?: string | object;
  /** Added to an environment that is otherwise built from scratch. */
  env?: Record<string, string>;
  /** Relative to the throwaway home. */
  stateDir?: string;
}

export interface CliOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string | Buffer;
  /** The Node to run it on. */
  node?: string;
  /** The installation whose command line it is. */
  root?: string;
}

/** A TestBridge that is disposed when the current test ends. */
export function testBridge(options: BridgeOptions = {}): TestBridge {
  const bridge = new TestBridge(options);
  onTestFinished(() => bridge.dispose());
  return bridge;
}

/** One for a whole file, disposed after its last test. */
export function sharedBridge(): TestBridge {
  const bridge = new TestBridge();
  afterAll(() => bridge.dispose());
  return bridge;
}

/** The built daemon and CLI in a throwaway home, out of reach of the user's own agents and logins. */
export class TestBridge {
  readonly home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bridge-")));
  /** First on the PATH. */
  readonly bin = join(this.home, "bin");
  readonly env: Record<string, string>;
  readonly paths: Paths;
  private readonly clients: DaemonClient[] = [];

  constructor({ config, env, stateDir = "state" }: BridgeOptions = {}) {
    fs.mkdirSync(this.bin);
    fs.symlinkSync(process.execPath, join(this.bin, "node"));
    this.env = {
      HOME: this.home,
      PATH: [this.bin, ...SYSTEM_FOLDERS.map((dir) => this.withoutAgents(dir))].join(delimiter),
      LANG: "C.UTF-8",
      AGENT_BRIDGE_ROOT: PROJECT_ROOT,
      AGENT_BRIDGE_STATE: join(this.home, stateDir),
      AGENT_BRIDGE_EXTRA_PATH: "",
      ...env,
    };
    this.paths = resolvePaths(this.env);
    if (config !== undefined) this.writeConfig(config);
  }

  writeConfig(config: string | object): void {
    fs.mkdirSync(dirname(this.paths.configFile), { recursive: true });
    const text = typeof config === "string" ? config : stringify(config);
    fs.writeFileSync(this.paths.configFile, text);
  }

  /** Starts the daemon unless it runs, and gives a new client. */
  async connect(): Promise<DaemonClient> {
    const client = await ensureDaemon(this.paths, this.env);
    this.clients.push(client);
    return client;
  }

  /** Runs `agent-bridge`. Await it for `{ exitCode, stdout, stderr }`; it never rejects. */
  cli(args: string[], options: CliOptions = {}) {
    const { env, cwd = this.home, input, node = process.execPath, root = PROJECT_ROOT } = options;
    return execa(node, [join(root, "dist/cli.js"), ...args], {
      env: { ...this.env, ...env },
      extendEnv: false,
      cwd,
      input: input ?? "",
      reject: false,
    });
  }

  /** Runs a command with `--json`, expects it to succeed, and parses what it printed. */
  async json(args: string[], options?: CliOptions): Promise<any> {
    const { exitCode, stdout, stderr } = await this.cli([...args, "--json"], options);
    expect(exitCode, `agent-bridge ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
    return JSON.parse(stdout);
  }

  daemonPid(): number | undefined {
    return lockHolder(this.paths)?.pid;
  }

  /** Signals the daemon alone, and waits until it is gone. */
  async kill(signal: "SIGKILL" | "SIGTERM" = "SIGKILL"): Promise<void> {
    const pid = this.daemonPid();
    if (!pid) throw new Error("No daemon is running.");
    process.kill(pid, signal);
    await eventually(() => expect(isRunning(pid)).toBe(false));
  }

  /** A deliberate stop. */
  async stop(): Promise<void> {
    await stopDaemon(this.paths);
  }

  /** Stops the daemon, removes the home, and fails if any process of that home was left. */
  async dispose(): Promise<void> {
    for (const client of this.clients) client.close();
    try {
      await this.stop();
      const expectNone = () => expect(processesOf(this.home), "processes left behind").toEqual([]);
      await eventually(expectNone, 10_000);
    } finally {
      for (const { pid } of processesOf(this.home)) process.kill(pid, "SIGKILL");
      fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** The folder itself or, if the user's own agents are in it, a mirror that lacks them. */
  private withoutAgents(folder: string): string {
    if (!AGENT_COMMANDS.some((name) => fs.existsSync(join(folder, name)))) return folder;
    const mirror = fs.mkdtempSync(join(this.home, "system-bin-"));
    for (const name of fs.readdirSync(folder)) {
      if (!AGENT_COMMANDS.includes(name)) fs.symlinkSync(join(folder, name), join(mirror, name));
    }
    return mirror;
  }
}

/** Retries until `check` stops throwing. The limit only catches a hang. */
export function eventually<Value>(check: () => Value | Promise<Value>, timeout = 60_000) {
  return vi.waitFor(check, { timeout, interval: 25 });
}

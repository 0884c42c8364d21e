import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { DaemonClient, openRpcSocket } from "../../daemon/client/client";
import { type Paths, resolvePaths } from "../../daemon/host/paths";
import { readIfPresent } from "../../daemon/host/state-folder";
import { PROJECT_ROOT } from "./daemon";
import { pathOf } from "./needs";

/** Holds the namespace open, and runs one program at a time in it. */
const KEEPER = `
  const { spawnSync } = require("node:child_process");
  process.on("message", ([program, ...args]) => {
    const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8" });
    process.send({ exitCode: status, stdout, stderr });
  });
  process.send(process.pid);
`;

/** A mount namespace of the test's own, in which the real command line and daemon run. */
export class MountSpace {
  /** As the test sees them from outside. */
  readonly paths: Paths;

  private constructor(
    private readonly keeper: ChildProcess,
    private readonly pid: number,
    env: Record<string, string>,
  ) {
    const AGENT_BRIDGE_STATE = this.outside(env.AGENT_BRIDGE_STATE);
    this.paths = resolvePaths({ HOME: this.outside(env.HOME), AGENT_BRIDGE_STATE });
  }

  /** `mounts` are bubblewrap's options. The daemon is stopped when the test ends. */
  static async open(mounts: string[], env: Record<string, string>): Promise<MountSpace> {
    const command = [process.execPath, "-e", KEEPER];
    const args = ["--dev-bind", "/", "/", ...mounts, "--chdir", env.HOME, ...command];
    const keeper = spawn(pathOf("bwrap"), args, {
      env,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const [pid] = await once(keeper, "message");
    const space = new MountSpace(keeper, pid, env);
    onTestFinished(async () => {
      await space.cli(["stop"]);
      keeper.disconnect();
    });
    return space;
  }

  /** Where the test finds a file of the namespace. SQLite and Git cannot use such a path. */
  outside(path: string): string {
    return join("/proc", String(this.pid), "root", path);
  }

  /** Runs `agent-bridge`. Await each before the next. */
  async cli(args: string[]): Promise<{ exitCode: number; stdout: string; stderr: string }> {
    this.keeper.send([process.execPath, join(PROJECT_ROOT, "dist/cli.js"), ...args]);
    return (await once(this.keeper, "message"))[0];
  }

  async json(args: string[]): Promise<any> {
    const { exitCode, stdout, stderr } = await this.cli([...args, "--json"]);
    expect(exitCode, `agent-bridge ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
    return JSON.parse(stdout);
  }

  /** To the daemon that runs in it. */
  async connect(): Promise<DaemonClient> {
    const token = readIfPresent(this.paths.tokenFile) ?? "";
    const client = new DaemonClient(await openRpcSocket(this.paths.socket, token));
    onTestFinished(() => client.close());
    return client;
  }
}

import { mkdir, mkdtemp, realpath } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { BridgeError } from "../../../protocol/errors";
import type { Environment } from "../../../protocol/paths";
import { removeFolder } from "../files/remove";
import { bubblewrap } from "./bubblewrap";
import { Output } from "./output";
import type { Backend, Grants, Launch } from "./policy";
import { probe } from "./probe";
import { seatbelt } from "./seatbelt";
import { supervise, type Ending, type Ledger } from "./supervise";
import { findToolchains, type Host } from "./toolchains";

const MAX_COMMAND_BYTES = 100_000;
const PROBE_TIMEOUT_MS = 60_000;
const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = { linux: bubblewrap, darwin: seatbelt };
/** Besides the PATH, all that a command learns of the daemon's environment. */
const INHERITED = [
  "LANG",
  "LC_ALL",
  "TZ",
  "USER",
  "PYENV_VERSION",
  "RUSTUP_TOOLCHAIN",
  "JAVA_HOME",
];

const unconfined: Backend = {
  name: "none",
  fix: "",
  systemPaths: () => [],
  launch: (argv, { scratch }) => ({ argv, env: { HOME: scratch, TMPDIR: scratch } }),
};

export interface CommandRequest {
  /** A line for Bash. */
  command: string;
  /** The worktree in which it runs. */
  root: string;
  grants: Grants;
  timeoutMs: number;
  /** For the user's set-up command only: it has the network, and may fill `downloadsDir`. */
  setUp?: boolean;
  /** Where Cargo, Go and the like keep what set-up fetched. One for each workspace. */
  downloadsDir?: string;
  /** `Workspace.gitReadablePaths()`. */
  readable?: string[];
  logFile?: string;
  signal?: AbortSignal;
}

export interface CommandResult extends Ending {
  /** Standard output and error together; the start and the end if there was much. */
  output: string;
  omittedBytes: number;
  durationMs: number;
  sandbox: Backend["name"];
}

/** Runs commands in worktrees. A daemon has one, and it proves itself before its first use. */
export class Sandbox {
  private proof?: Promise<Backend>;

  constructor(
    private readonly ledger: Ledger,
    private readonly host: Host = { home: homedir(), env: process.env },
  ) {}

  /** Names what would confine a command, or throws with the fix. */
  async check(grants: Grants = {}): Promise<Backend["name"]> {
    return (await this.backendFor(grants)).name;
  }

  async run(request: CommandRequest): Promise<CommandResult> {
    const { command } = request;
    if (
      !command.trim() ||
      command.includes("\0") ||
      Buffer.byteLength(command) > MAX_COMMAND_BYTES
    ) {
      const rule = `A command has 1 to ${MAX_COMMAND_BYTES} bytes, and no NUL.`;
      throw new BridgeError("invalid_input", `${rule} Put a long script in a file.`);
    }
    return this.runWith(await this.backendFor(request.grants), request);
  }

  private async backendFor(grants: Grants): Promise<Backend> {
    if (process.platform === "win32") {
      throw new BridgeError("bad_config", "Coding mode needs Linux or macOS. On Windows, use WSL.");
    }
    if (grants.sandbox === "none") return unconfined;
    this.proof ??= this.prove().catch((error: unknown) => {
      // The user may fix it while the daemon runs.
      this.proof = undefined;
      throw error;
    });
    return this.proof;
  }

  private async prove(): Promise<Backend> {
    const backend = BACKENDS[process.platform];
    const runner = (chosen: Backend) => (command: string, root: string) =>
      this.runWith(chosen, { command, root, grants: {}, timeoutMs: PROBE_TIMEOUT_MS });
    const problem = backend && (await probe(runner(backend), runner(unconfined)));
    if (backend && !problem) return backend;

    const cause = backend
      ? `The sandbox (${backend.name}) does not work here: ${problem ?? ""}. ${backend.fix}`
      : `There is no sandbox for ${process.platform}.`;
    const wayOut = 'To run agents\' code unconfined, set "sandbox: none" for the repository.';
    throw new BridgeError("bad_config", `${cause} ${wayOut}`);
  }

  private async runWith(backend: Backend, request: CommandRequest): Promise<CommandResult> {
    const { grants, downloadsDir: dir, setUp = false } = request;
    const root = await realpath(request.root);
    const writable = setUp && dir ? [dir] : [];
    for (const folder of writable) await mkdir(folder, { recursive: true });
    const tools = findToolchains(this.host, dir ? { dir, filling: setUp } : undefined);
    const granted = [...(request.readable ?? []), ...(grants.read_only ?? [])];

    const started = performance.now();
    const output = new Output(request.logFile);
    const scratch = await mkdtemp(join(tmpdir(), "agent-bridge-run-"));
    let launch: Launch | undefined;
    try {
      launch = await backend.launch(["bash", "--noprofile", "--norc", "-c", request.command], {
        root,
        readable: [...backend.systemPaths(), ...tools.readable, ...granted],
        hidden: tools.hidden.filter((file) => !granted.includes(file)),
        writable,
        network: setUp,
        ports: grants.allow_ports ?? [],
        scratch,
      });
      const env = {
        ...{ CI: "1", NO_COLOR: "1", TERM: "dumb", LANG: "C.UTF-8" },
        ...variables(INHERITED, this.host.env),
        ...tools.env,
        ...launch.env,
        ...variables(grants.env ?? [], this.host.env),
      };
      const supervision = { ...request, cwd: root, output };
      const ending = await supervise(this.ledger, { argv: launch.argv, env }, supervision);
      const durationMs = Math.round(performance.now() - started);
      return { ...ending, ...output.summary(), durationMs, sandbox: backend.name };
    } finally {
      output.close();
      launch?.close?.();
      await removeFolder(scratch);
    }
  }
}

function variables(entries: string[], env: Environment): Record<string, string> {
  const chosen: Record<string, string> = {};
  for (const entry of entries) {
    const [name = "", ...given] = entry.split("=");
    const value = given.length > 0 ? given.join("=") : env[name];
    if (value !== undefined) chosen[name] = value;
  }
  return chosen;
}

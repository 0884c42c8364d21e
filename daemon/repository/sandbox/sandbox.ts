import { mkdir, mkdtemp, realpath, symlink, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import { BridgeError } from "../../protocol/errors";
import type { Environment } from "../../host/paths";
import { isWithin } from "../files/paths";
import { bubblewrap, HOME } from "./bubblewrap";
import { Output } from "./output";
import type { Backend, Grants, Launch, Policy } from "./policy";
import { probe } from "./probe";
import { seatbelt } from "./seatbelt";
import { supervise, type Ending, type Ledger } from "./supervise";
import { findToolchains, type Host } from "./toolchains";

const MAX_COMMAND_BYTES = 100_000;
const PROBE_TIMEOUT_MS = 60_000;
const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = { linux: bubblewrap, darwin: seatbelt };
/** Besides the PATH, all that a command learns of the daemon's environment. */
const INHERITED = [
  ...["LANG", "LC_ALL", "TZ", "USER", "LOGNAME", "SHELL", "CC", "CXX", "PKG_CONFIG_PATH"],
  ...[
    "PYENV_VERSION",
    "RBENV_VERSION",
    "RUSTUP_TOOLCHAIN",
    "GOTOOLCHAIN",
    "GOFLAGS",
    "CGO_ENABLED",
  ],
];
const TERMINAL = { CI: "1", TERM: "xterm-256color", LANG: "C.UTF-8" };
/** Tests that make a repository of their own expect Git to know someone. */
const GIT_CONFIG = "[user]\nname = Agent Bridge\nemail = tests@agent-bridge.invalid\n";
const PROGRESS_EVERY_MS = 2000;

const unconfined: Backend = {
  name: "none",
  fix: "",
  systemPaths: () => [],
  launch: (argv, { scratch }) => ({ argv, env: { TMPDIR: scratch } }),
};

/** What a command gets besides its tree, the toolchains and the user's grants. */
export interface Provisions {
  /** A `~` at the start of a value or after `=` is the command's own home folder. */
  env?: Record<string, string>;
  readable?: string[];
  writable?: string[];
  /** Contents and link targets, by their paths in its home folder. */
  homeFiles?: Record<string, string>;
  homeLinks?: Record<string, string>;
  /** Left out of its output. */
  secrets?: string[];
}

export interface CommandRequest extends Provisions, Pick<Policy, "seenAt" | "moved"> {
  /** A line for Bash. */
  command: string;
  /** The worktree in which it runs. */
  root: string;
  grants: Grants;
  timeoutMs: number;
  /** For set-up only: it has the network, and the toolchains' own settings. */
  setUp?: boolean;
  /** In place of the daemon's PATH. */
  searchPath?: string;
  /** Programs that are not on the PATH, by their whole paths. */
  programs?: string[];
  logFile?: string;
  /** Is given its latest line of output now and then. */
  onProgress?: (line: string) => void;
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
    readonly host: Host = { home: homedir(), env: process.env },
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
    const { grants, setUp = false, seenAt, moved, writable = [] } = request;
    const root = await realpath(request.root);
    const { home: usersHome, env: usersEnv } = this.host;
    const PATH = request.searchPath ?? usersEnv.PATH;
    const tools = await findToolchains(
      { home: usersHome, env: { ...usersEnv, PATH } },
      request.programs,
    );
    const granted = [...(request.readable ?? []), ...(grants.read_only ?? [])];
    // The tree stands in for the user's checkout, also where the PATH leads into that.
    const toolchains = tools.readable.filter((path) => !seenAt || !isWithin(path, seenAt));

    const started = performance.now();
    const output = new Output(request.logFile, request.secrets);
    const progress = request.onProgress && reportProgress(output, request.onProgress);
    const scratch = await mkdtemp(join(tmpdir(), "agent-bridge-run-"));
    let launch: Launch | undefined;
    try {
      await furnishHome(join(scratch, "home"), request);
      launch = await backend.launch(["bash", "--noprofile", "--norc", "-c", request.command], {
        root,
        seenAt,
        moved,
        readable: [
          ...backend.systemPaths(),
          ...toolchains,
          ...granted,
          ...(setUp ? tools.hidden : []),
        ],
        hidden: setUp ? [] : tools.hidden.filter((file) => !granted.includes(file)),
        writable,
        network: setUp,
        ports: grants.allow_ports ?? [],
        scratch,
      });
      const home = backend === bubblewrap ? HOME : join(scratch, "home");
      const env = {
        ...TERMINAL,
        ...variables(INHERITED, usersEnv),
        ...tools.env,
        ...withHome(request.env ?? {}, home),
        ...launch.env,
        HOME: home,
        ...variables(grants.env ?? [], usersEnv),
      };
      const supervision = { ...request, cwd: root, output };
      const ending = await supervise(this.ledger, { argv: launch.argv, env }, supervision);
      const durationMs = Math.round(performance.now() - started);
      return { ...ending, ...output.summary(), durationMs, sandbox: backend.name };
    } finally {
      clearInterval(progress);
      output.close();
      launch?.close?.();
      await removeFolder(scratch);
    }
  }
}

async function furnishHome(home: string, { homeFiles, homeLinks = {} }: Provisions): Promise<void> {
  const make = async (name: string, create: (path: string) => Promise<void>) => {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await create(join(home, name));
  };
  for (const [name, content] of Object.entries({ ".gitconfig": GIT_CONFIG, ...homeFiles })) {
    await make(name, (path) => writeFile(path, content, { mode: 0o600 }));
  }
  for (const [name, target] of Object.entries(homeLinks)) {
    await make(name, (path) => symlink(target, path));
  }
}

function withHome(env: Record<string, string>, home: string): Record<string, string> {
  const expand = (value: string) => value.replace(/(?<=^|=)~(?=[/ ]|$)/g, () => home);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)]));
}

function reportProgress(output: Output, onProgress: (line: string) => void): NodeJS.Timeout {
  let reported = "";
  return setInterval(() => {
    const line = output.latest();
    if (line !== reported) onProgress((reported = line));
  }, PROGRESS_EVERY_MS);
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

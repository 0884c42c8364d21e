import { delimiter } from "node:path";
import { absoluteFolders } from "../../host/paths";
import { BridgeError } from "../../protocol/errors";

const FULL_ID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;
const SILENCE_LIMIT_MS = 10 * 60_000;
const NO_BYTES = Buffer.alloc(0);

/** Settings through which Git would start a program, reach a network or tidy up by itself. */
const INERT = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "commit.gpgSign=false",
  "credential.helper=",
  "protocol.allow=never",
  "submodule.recurse=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

export interface GitCall {
  input?: string | Buffer;
  env?: Record<string, string>;
  config?: string[];
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** Runs Git in one place. Of the daemon's environment it sees only the PATH. */
export class Git {
  constructor(
    private readonly cwd: string,
    private readonly defaults: Omit<GitCall, "input"> = {},
  ) {}

  with({ env, config = [] }: Omit<GitCall, "input">): Git {
    return new Git(this.cwd, {
      env: { ...this.defaults.env, ...env },
      config: [...(this.defaults.config ?? []), ...config],
    });
  }

  /** Resolves whatever the exit code. */
  async attempt(args: string[], call: GitCall = {}): Promise<GitResult> {
    const config = [...INERT, ...(this.defaults.config ?? []), ...(call.config ?? [])];
    const env = {
      PATH: absoluteFolders(process.env.PATH).join(delimiter),
      LC_ALL: "C",
      GIT_OPTIONAL_LOCKS: "0",
      GIT_TERMINAL_PROMPT: "0",
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_LITERAL_PATHSPECS: "1",
      ...this.defaults.env,
      ...call.env,
    };
    const result: GitResult = { exitCode: -1, stdout: Buffer.alloc(0), stderr: "" };
    const { simpleGit } = await import("simple-git");
    await simpleGit({
      baseDir: this.cwd,
      config,
      allowConfig: config.map((setting) => setting.slice(0, setting.indexOf("="))),
      allowEnvironment: Object.keys(env),
      completion: { onClose: true, onExit: false },
      timeout: { block: SILENCE_LIMIT_MS },
      input: () => call.input,
      // simple-git hides the exit code, and decodes the output, everywhere but here.
      errors: (error, { exitCode, stdOut, stdErr }) => {
        result.exitCode = exitCode;
        result.stdout = Buffer.concat(stdOut);
        result.stderr = (Buffer.concat(stdErr).toString() || String(error ?? "")).trim();
        return undefined;
      },
    })
      .env(env)
      // simple-git waits 50 ms for a command that has printed nothing, and a run makes dozens.
      .outputHandler((_command, stdout) => stdout.once("end", () => stdout.emit("data", NO_BYTES)))
      .raw(args);
    return result;
  }

  async bytes(args: string[], call?: GitCall): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.attempt(args, call);
    if (exitCode === 0) return stdout;
    throw new BridgeError(
      "internal",
      `git ${args[0] ?? ""} failed: ${stderr || stdout.toString()}`,
    );
  }

  /** The output without its last line break. */
  async text(args: string[], call?: GitCall): Promise<string> {
    return (await this.bytes(args, call)).toString().replace(/\n$/, "");
  }

  /** For a question that Git answers with its exit code: nothing if it says no. */
  async ask(args: string[], call?: GitCall): Promise<string | undefined> {
    const { exitCode, stdout } = await this.attempt(args, call);
    return exitCode === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
  }

  /** The fields of output that was asked for with `-z`. */
  async fields(args: string[], call?: GitCall): Promise<string[]> {
    return (await this.bytes(args, call)).toString().split("\0").slice(0, -1);
  }

  async resolveCommit(revision: string): Promise<string | undefined> {
    const args = ["rev-parse", "--verify", "-q", "--end-of-options", `${revision}^{commit}`];
    const id = await this.ask(args);
    // Git also verifies "^HEAD", which is a range.
    return id && FULL_ID.test(id) ? id : undefined;
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    if (ancestor === commit) return true;
    return (await this.ask(["merge-base", "--is-ancestor", ancestor, commit])) !== undefined;
  }

  /** Runs a command on any number of paths, and not at all on none. */
  async onPaths(args: string[], paths: string[], call?: GitCall): Promise<void> {
    const input = paths.map((path) => `${path}\0`).join("");
    if (input) await this.text([...args, "-z", "--stdin"], { ...call, input });
  }

  treeOf(commit: string): Promise<string> {
    return this.text(["rev-parse", `${requireId(commit)}^{tree}`]);
  }

  commitTree(commit: { tree: string; parents: string[]; message: string; by?: Identity }) {
    const { name, email } = commit.by ?? BRIDGE;
    const parents = commit.parents.flatMap((parent) => ["-p", parent]);
    return this.text(["commit-tree", "--no-gpg-sign", ...parents, commit.tree], {
      input: `${commit.message.replaceAll("\0", "").trim()}\n`,
      env: {
        GIT_AUTHOR_NAME: name,
        GIT_AUTHOR_EMAIL: email,
        GIT_COMMITTER_NAME: name,
        GIT_COMMITTER_EMAIL: email,
      },
    });
  }
}

export interface Identity {
  name: string;
  email: string;
}

export function agentIdentity(name: string): Identity {
  return { name, email: `${name}@agent-bridge.invalid` };
}

export const BRIDGE = agentIdentity("agent-bridge");

/** With none of the machine's or the user's settings. */
export function isolatedGit(cwd: string): Git {
  return new Git(cwd, {
    env: {
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_TEMPLATE_DIR: "",
    },
    config: [`user.name=${BRIDGE.name}`, `user.email=${BRIDGE.email}`, "core.fsync=committed"],
  });
}

export function isFullId(id: string): boolean {
  return FULL_ID.test(id);
}

/** A full id can be neither an option nor a ref that has moved. */
export function requireId(id: string): string {
  if (FULL_ID.test(id)) return id;
  throw new BridgeError("invalid_input", `"${id}" is not a full commit id.`);
}

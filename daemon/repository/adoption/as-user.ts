import { homedir } from "node:os";
import { delimiter } from "node:path";
import { execa } from "execa";
import { absoluteFolders, type Environment } from "../../host/paths";
import { usersVariables } from "../../host/variables";
import { BridgeError } from "../../protocol/errors";

/** Long enough to touch a security key, or to push over a slow line. */
const TIME_LIMIT_MS = 10 * 60_000;
const NO_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

export interface Answer {
  ok: boolean;
  stdout: string;
  /** What it said about a failure. */
  problem: string;
}

/**
 * Runs the user's own programs with their keys and logins, outside the sandbox: to sign, to push
 * and to open a pull request. No hook runs here, since a hook may run the agents' code.
 */
export class AsUser {
  readonly searchPath: string;
  private readonly env: Environment;

  constructor(
    private readonly root: string,
    env: Environment = process.env,
    private readonly signal?: AbortSignal,
  ) {
    this.searchPath = absoluteFolders(env.PATH).join(delimiter);
    this.env = {
      ...usersVariables(env),
      PATH: this.searchPath,
      HOME: homedir(),
      GIT_TERMINAL_PROMPT: "0",
      NO_COLOR: "1",
      // What Git and gh say about a failure is read, so it has to be in English.
      LANGUAGE: "en",
    };
  }

  async run(program: string, args: string[], input = ""): Promise<Answer> {
    const { failed, stdout, stderr, shortMessage } = await execa(program, args, {
      cwd: this.root,
      env: this.env,
      extendEnv: false,
      input,
      reject: false,
      timeout: TIME_LIMIT_MS,
      cancelSignal: this.signal,
    });
    return { ok: !failed, stdout, problem: (stderr || (shortMessage ?? "")).trim() };
  }

  git(args: string[], input?: string): Promise<Answer> {
    return this.run("git", [...NO_HOOKS, ...args], input);
  }

  /** Nothing if it is not set. */
  async setting(name: string, ...options: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.run("git", ["config", ...options, "--get", name]);
    return ok ? stdout : undefined;
  }

  async signs(): Promise<boolean> {
    return (await this.setting("commit.gpgSign", "--type=bool")) === "true";
  }

  /** A commit on no branch, of a tree that the user's repository has. */
  async commit(tree: string, parent: string, message: string): Promise<string> {
    const signs = await this.signs();
    const args = ["commit-tree", signs ? "--gpg-sign" : "--no-gpg-sign", "-p", parent, tree];
    const { ok, stdout, problem } = await this.git(args, `${message.trim()}\n`);
    if (ok) return stdout;
    const fix = signs
      ? " commit.gpgSign is set, and the key must be usable with no prompt in a terminal: unlock it in your SSH or GPG agent."
      : "";
    throw new BridgeError(
      "bad_config",
      `Git could not make the commit: ${problem}\nNothing was changed.${fix}`,
    );
  }
}

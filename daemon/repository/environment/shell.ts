import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, posix, relative } from "node:path";
import type { Grants } from "../../config/repositories";
import { shellWord } from "../../host/shell-word";
import type { CommandRun, TestTally } from "../../protocol/coding";
import { ENVIRONMENT_NAMES, isEnvironment } from "../commands/ecosystems/python";
import type { Commands } from "../commands/project";
import { isWithin } from "../files/paths";
import type { Workspace } from "../git/workspace";
import type { Worktree } from "../git/worktree";
import type { CommandResult, Provisions, Sandbox } from "../sandbox/sandbox";
import type { Host } from "../sandbox/toolchains";
import { diagnose } from "../testing/diagnose";

/** Where the sandbox shows folders of the user's checkout, since a tree stands in its place. */
const LENT_AT = "/run/checkout";
export const NO_VALUE = "The daemon has no value for";

/** As things stand now: the user may change any of it while work waits. */
export interface Settings {
  commands: Commands;
  grants: Grants;
  searchPath: string;
  timeoutMs: number;
}

export type Step = Pick<
  CommandRun,
  "purpose" | "tree" | "command" | "commit" | "name" | "built" | "sandbox" | "grants"
>;

export interface Ending extends Pick<CommandRun, "outcome" | "exitCode" | "durationMs"> {
  output: string;
  tests?: TestTally;
  /** Why it may have failed only here, and what would mend that. */
  hint?: string;
}

export interface Finished extends Ending {
  id: number;
  command: string;
  logFile: string;
}

/** Puts each command on the record before it starts. */
export type Recorder = (step: Step) => Promise<{
  id: number;
  logFile: string;
  onProgress: (line: string) => void;
  end(ending: Ending): Promise<void>;
}>;

/** For commands that belong to no run: each leaves only a log, named `prefix` and its number. */
export function logsOnly(prefix: string, onStart?: (step: Step) => void): Recorder {
  let count = 0;
  return async (step) => {
    await mkdir(dirname(prefix), { recursive: true, mode: 0o700 });
    onStart?.(step);
    const id = ++count;
    const logFile = `${prefix}-${id}.log`;
    return { id, logFile, onProgress: () => undefined, end: () => Promise.resolve() };
  };
}

export interface Order extends Omit<Step, "tree" | "commit" | "sandbox" | "grants"> {
  tree: Worktree;
  /** For the record. Default: the one that the tree is on. */
  commit?: string;
  provisions: Provisions;
  signal: AbortSignal;
  /** What is run, where that is more than the command on the record. */
  script?: string;
  timeoutMs?: number;
  judge?(result: CommandResult, logFile: string): Promise<Partial<Ending>>;
}

/** Every command of a workspace goes through here, so that each is sandboxed and on the record. */
export class Shell {
  constructor(
    readonly workspace: Workspace,
    private readonly sandbox: Sandbox,
    readonly settings: () => Settings,
    private readonly record: Recorder,
  ) {}

  get host(): Host {
    const { home, env } = this.sandbox.host;
    return { home, env: { ...env, PATH: this.settings().searchPath } };
  }

  get checkout(): string {
    return this.workspace.state.current.userRoot;
  }

  /** For the user, if a variable is granted by name and there is no value to pass on. */
  get unsetGrants(): string | undefined {
    const { env } = this.sandbox.host;
    const byName = this.settings().grants.env.filter((entry) => !entry.includes("="));
    const unset = byName.filter((name) => env[name] === undefined);
    if (unset.length === 0) return undefined;
    return `${NO_VALUE} ${unset.join(", ")}, so "env" passes nothing on. Set each in the .env beside the config, and run \`agent-bridge stop\` and \`agent-bridge start\`. Or grant it as NAME=value.`;
  }

  /**
   * Where it can, the sandbox shows each tree at the path of the user's checkout. Whatever records
   * that path, such as a virtualenv or an editable install, then leads to the tree.
   */
  async seenAt({ root }: Pick<Worktree, "root">): Promise<string> {
    const canMove = (await this.sandbox.check(this.settings().grants)) === "bubblewrap";
    const wouldHide = [root, this.host.home].some((path) => isWithin(path, this.checkout));
    return canMove && !wouldHide ? this.checkout : root;
  }

  /** Folders of the checkout that a tree links to: those granted, and a virtualenv that is used. */
  async lentTo(tree: Worktree): Promise<{ path: string; target: string }[]> {
    const { checkout } = this;
    const { commands, grants } = this.settings();
    const uses = [this.commandText, this.host.env.PATH].join(" ");
    const environments = ["", commands.folder]
      .flatMap((folder) => ENVIRONMENT_NAMES.map((name) => posix.join(folder, name)))
      .filter((path) => isEnvironment(join(checkout, path)))
      .filter((path) => commands.setup === null && uses.includes(`${posix.basename(path)}/bin`));
    const granted = grants.read_only
      .filter((path) => path !== checkout && isWithin(path, checkout))
      .map((path) => relative(checkout, path));
    const place = (await this.seenAt(tree)) === tree.root ? checkout : LENT_AT;
    return [...new Set([...environments, ...granted])].map((path) => {
      return { path, target: join(place, path) };
    });
  }

  async run(order: Order): Promise<Finished> {
    const { tree, provisions, signal, purpose, command, name, built } = order;
    const commit = order.commit ?? (await tree.head());
    const { commands, grants, timeoutMs, searchPath } = this.settings();
    const setUp = purpose === "setup";
    const entry = await this.record({
      purpose,
      tree: tree.name === "initiator" || tree.name === "peer" ? tree.name : "fresh",
      command,
      commit,
      ...(name !== undefined && { name }),
      ...(built !== undefined && { built }),
      sandbox: await this.sandbox.check(grants),
      grants: {
        network: setUp || grants.sandbox === "none",
        variables: grants.env.map((each) => each.replace(/=[^]*/, "")),
        copies: grants.copy,
        readOnly: grants.read_only,
        ports: grants.allow_ports,
      },
    });

    const seenAt = await this.seenAt(tree);
    const lent = (await this.lentTo(tree)).map(({ path, target }) => {
      return { from: join(this.checkout, path), to: target };
    });
    const folder = ["agent", "reproduction", "hook"].includes(purpose) ? "" : commands.folder;
    const script = order.script ?? command;
    const result = await this.sandbox.run({
      ...provisions,
      command: folder === "" ? script : `cd ${shellWord(`./${folder}`)} || exit\n${script}`,
      root: tree.root,
      seenAt: seenAt === tree.root ? undefined : seenAt,
      moved: lent,
      readable: [
        ...(provisions.readable ?? []),
        this.workspace.repository.dir,
        ...lent.filter(({ from, to }) => from === to).map(({ from }) => from),
      ],
      programs: [...this.namedPrograms, ...lent.map(({ from }) => join(from, "bin/python"))],
      grants,
      setUp,
      signal,
      searchPath,
      timeoutMs: Math.min(timeoutMs, order.timeoutMs ?? Infinity),
      logFile: entry.logFile,
      onProgress: entry.onProgress,
    });

    const { exitCode, durationMs, output } = result;
    const judged = result.outcome === "exited" ? await order.judge?.(result, entry.logFile) : {};
    const ending: Ending = { outcome: outcomeOf(result), exitCode, durationMs, output, ...judged };
    if (ending.outcome !== "passed" && !["agent", "probe", "reproduction"].includes(purpose)) {
      const place = { host: this.host, checkout: this.checkout, root: tree.root, folder };
      const cause = diagnose({ ...place, output: ending.output, isSetUp: setUp });
      ending.hint = cause ?? (purpose === "base" ? this.unsetGrants : undefined);
    }
    await entry.end(ending);
    return { ...ending, id: entry.id, command, logFile: entry.logFile };
  }

  private get commandText(): string {
    const { setup, build, test, checks } = this.settings().commands;
    return [setup, build, test, ...Object.values(checks)].join("\n");
  }

  /** Programs that the user's commands name by their whole paths. */
  private get namedPrograms(): string[] {
    const words = this.commandText.match(
      /(?<=')\/[^']*\/bin\/[^'/]+|(?<![^\s"=(])\/\S*\/bin\/[\w.+-]+/g,
    );
    return (words ?? []).filter((path) => existsSync(path));
  }
}

function outcomeOf({ outcome, exitCode }: CommandResult): Ending["outcome"] {
  if (outcome === "aborted") return "interrupted";
  if (outcome === "timed_out") return "timed_out";
  return exitCode === 0 ? "passed" : "failed";
}

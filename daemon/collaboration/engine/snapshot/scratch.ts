import { once } from "node:events";
import { type Grants, repositoryConfig } from "../../../config/repositories";
import type { Seat } from "../../../protocol/collaboration";
import { SetUpFailed } from "../../../repository/environment/installer";
import { type Finished, Shell } from "../../../repository/environment/shell";
import { Workspace } from "../../../repository/git/workspace";
import { Worktree } from "../../../repository/git/worktree";
import type { Attempt, Steps } from "../../../repository/testing/reproduce";
import { Tester } from "../../../repository/testing/tester";
import type { ActiveRun } from "../active-run";
import { recorderFor } from "../command-runs";
import { Refusal } from "../refusal";
import type { ShellPlan } from "../state/repository-records";

const NOT_INSTALLED = "The dependencies were not installed";
const NEEDS_CONSENT = `${NOT_INSTALLED}, because that would run what may be someone else's code with the network. To allow it, name the set-up command when you start the run, or try the repository with doctor first.`;

interface Ready {
  workspace: Workspace;
  tester: Tester;
  isInstalled: boolean;
}

/** Copies of a run's snapshot in which commands run. Nothing is made before the first command. */
export class Scratch {
  private readonly closing = new AbortController();
  private readonly seatTrees = new Map<Seat, Promise<void>>();
  private preparing: Promise<Ready> | undefined;

  constructor(
    private readonly active: ActiveRun,
    private readonly dir: string,
  ) {}

  async run(seat: Seat, command: string, signal: AbortSignal): Promise<Finished> {
    const isFirst = !this.seatTrees.has(seat);
    const tree = await this.treeOf(seat, signal);
    const { workspace, tester, isInstalled } = await this.ready(signal);
    const run = await tester.runForAgent(tree, command, asCandidate(workspace), signal);
    const note = `[Agent Bridge] ${NOT_INSTALLED}, so run what needs none.\n`;
    return isFirst && !isInstalled ? { ...run, output: note + run.output } : run;
  }

  async read(seat: Seat, path: string, signal: AbortSignal): Promise<string> {
    return (await this.treeOf(seat, signal)).files.text(path);
  }

  async reproduce(steps: Steps, signal: AbortSignal): Promise<Attempt> {
    const { workspace, tester } = await this.ready(signal);
    return tester.reproduce(asCandidate(workspace), steps, signal);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.preparing?.catch(() => undefined);
  }

  private async treeOf(seat: Seat, signal: AbortSignal): Promise<Worktree> {
    const tree = (await this.ready(signal)).workspace.trees[seat];
    if (!this.seatTrees.has(seat)) this.seatTrees.set(seat, tree.checkOut());
    await this.seatTrees.get(seat);
    return tree;
  }

  /** Set-up serves both seats and later turns, so it goes on when a caller gives up. */
  private async ready(signal: AbortSignal): Promise<Ready> {
    this.preparing ??= this.prepare().catch((error: unknown) => {
      this.preparing = undefined;
      throw error;
    });
    signal.throwIfAborted();
    const ready = await Promise.race([this.preparing, once(signal, "abort")]);
    if (Array.isArray(ready)) throw new Refusal("It was stopped before it could start.");
    return ready;
  }

  private async prepare(): Promise<Ready> {
    const { active, dir } = this;
    const { snapshot } = active.stored.state;
    if (!snapshot?.shell) throw new Refusal("Nothing can be run here. Go on by reading.");
    const { shell: plan, commit } = snapshot;
    const workspace = await this.workspaceAt(commit, dir);
    const installed = await this.testerFor(workspace, plan);
    const shellNote = await this.install(installed, plan);
    await active.change((stored) => stored.change("snapshots", {}, { shellNote }));
    const isInstalled = shellNote === null;
    const bare = { ...plan, commands: { ...plan.commands, setup: null } };
    const tester = isInstalled ? installed : await this.testerFor(workspace, bare);
    return { workspace, tester, isInstalled };
  }

  /** Resolves to why the dependencies are missing, if they are. */
  private async install(tester: Tester, plan: ShellPlan) {
    const { commands, isTrusted, setUpAt } = plan;
    if (commands.setup === null || (await tester.installer.findShared())) return null;
    if (!isTrusted) return NEEDS_CONSENT;
    try {
      const installer = setUpAt
        ? await this.testerFor(await this.workspaceAt(setUpAt, `${this.dir}-set-up`), plan)
        : tester;
      await installer.environment(false, this.closing.signal);
    } catch (error) {
      if (!(error instanceof SetUpFailed) || this.closing.signal.aborted) throw error;
      return `${NOT_INSTALLED}. ${error.message}`;
    }
    // What was made on another commit may not serve this one.
    return (await tester.installer.findShared()) ? null : NEEDS_CONSENT;
  }

  private async workspaceAt(base: string, dir: string): Promise<Workspace> {
    const { id, context } = this.active;
    const store = await this.active.store();
    const { stateDir } = context.paths;
    return Workspace.create({ dir, id, store, base, stateDir, isPrivate: true }, []);
  }

  private async testerFor(workspace: Workspace, plan: ShellPlan): Promise<Tester> {
    return new Tester(this.shellFor(workspace, plan), (await this.active.store()).cacheDir);
  }

  private shellFor(workspace: Workspace, { commands, searchPath, isTrusted }: ShellPlan): Shell {
    const { context, stored } = this.active;
    const config = context.config.current();
    const granted = repositoryConfig(config, workspace.state.current.userRoot, commands.folder);
    // Grants may hold secrets. Others' code gets none, and nor does a seat that has the web.
    const withheld = isTrusted && !stored.run.web ? {} : { env: [], copy: [], allow_ports: [] };
    const grants: Grants = { ...granted, ...withheld, sandbox: "auto" };
    const timeoutMs = config.sessions.coding_agent_timeout_ms;
    const settings = () => ({ commands, grants, searchPath, timeoutMs });
    return new Shell(workspace, context.sandbox, settings, recorderFor(this.active));
  }
}

function asCandidate({ base }: Workspace) {
  return { commit: base, hasOwnEnvironment: false, acceptsKnownFailures: false };
}

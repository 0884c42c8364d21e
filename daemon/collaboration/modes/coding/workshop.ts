import { type Grants, repositoryConfig } from "../../../config/repositories";
import type { Seat } from "../../../protocol/collaboration";
import { type Settings, Shell } from "../../../repository/environment/shell";
import { type Keeping, Workspace } from "../../../repository/git/workspace";
import { cacheDirOf } from "../../../repository/snapshots/store";
import { Tester } from "../../../repository/testing/tester";
import { ActiveRun } from "../../engine/active-run";
import { recorderFor } from "../../engine/command-runs";
import { searchPathFor, worktreesDir } from "../../engine/context";
import type { Code } from "../../engine/state/repository-records";
import { codeOf, commandsOf } from "./code-state";

const workshops = new WeakMap<ActiveRun, Workshop>();

/** One for each run, because a workspace orders the work on its folder. */
export function workshopOf(active: ActiveRun): Workshop {
  const workshop =
    workshops.get(active) ?? new Workshop(active.context, active.runStore, active.id);
  workshops.set(active, workshop);
  return workshop;
}

/** A coding run, with its worktrees, grants and test runs. */
export class Workshop extends ActiveRun {
  private opened: Promise<Workspace> | undefined;
  private testing: Tester | undefined;

  get dir(): string {
    return worktreesDir(this.context, this.id);
  }

  get code(): Code {
    return codeOf(this.stored);
  }

  /** As the config has them now, so that a missing grant can be added and the run continued. */
  get grants(): Grants {
    const { repository, folder } = this.code;
    return repositoryConfig(this.context.config.current(), repository, folder);
  }

  get keeping(): Keeping {
    return { stateDir: this.context.paths.stateDir, isPrivate: this.code.uncommittedOn !== null };
  }

  announceTreeChange(seat: Seat): void {
    this.announce({ type: "tree_changed", seat });
  }

  workspace(): Promise<Workspace> {
    this.opened ??= this.open().catch((error: unknown) => {
      this.opened = undefined;
      throw error;
    });
    return this.opened;
  }

  settings(): Settings {
    const { context, code } = this;
    return {
      commands: commandsOf(code),
      grants: this.grants,
      searchPath: searchPathFor(context, code.searchPath),
      timeoutMs: context.config.current().sessions.coding_agent_timeout_ms,
    };
  }

  async tester(): Promise<Tester> {
    const { context } = this;
    const settings = () => this.settings();
    const shell = new Shell(await this.workspace(), context.sandbox, settings, recorderFor(this));
    return (this.testing ??= new Tester(
      shell,
      cacheDirOf(context.paths.stateDir, this.code.repository),
    ));
  }

  private async open(): Promise<Workspace> {
    const { dir, id, keeping } = this;
    const { stage, base } = this.code;
    if (stage !== "new") return Workspace.open(dir, keeping);
    return Workspace.create({ ...keeping, dir, id, store: await this.store(), base });
  }
}

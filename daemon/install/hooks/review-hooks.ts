// `hook install`, `hook uninstall` and `hook status`.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment, Paths } from "../../host/paths";
import { BridgeError } from "../../protocol/errors";
import { type Hook, HOOKS, type HooksReport } from "../../protocol/setup-api";
import { hooksFolders, REVIEW_HOOKS } from "../../repository/git/hooks-folder";
import { UserRepository } from "../../repository/git/user-repository";
import { addFront, hooksLeftBehind, isInFront, removeFront } from "./front";
import { isInLefthook, joinLefthook, leaveLefthook, usesLefthook } from "./lefthook";
import { CHAIN, CHAIN_SCRIPT, reviewScript } from "./scripts";

export class ReviewHooks {
  private readonly folder: string;

  private constructor(
    private readonly user: UserRepository,
    private readonly env: Environment,
  ) {
    this.folder = user.sharedPath(REVIEW_HOOKS);
  }

  static async open(repository: string, env: Environment): Promise<ReviewHooks> {
    return new ReviewHooks(await UserRepository.open(repository), env);
  }

  /** `options` are those of `hook run`. It ends by checking that Git will reach the review. */
  async install(hook: Hook, paths: Paths, options: string[]): Promise<HooksReport> {
    const { user, env, folder } = this;
    const isNew = !this.installed().includes(hook);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, CHAIN), CHAIN_SCRIPT);
    writeFileSync(join(folder, hook), reviewScript(paths, env, ["hook", "run", hook, ...options]));
    try {
      if (usesLefthook(user.root)) await joinLefthook(user, env, this.installed());
      else await addFront(user, env);
      if (await this.isReached(hook)) return await this.status();
      throw new BridgeError(
        "conflict",
        `Git runs ${join((await hooksFolders(user)).inUse, hook)}, which is not ours to change. Have it call: agent-bridge hook run ${hook} "$@"`,
      );
    } catch (error) {
      if (isNew) await this.uninstall([hook]);
      throw error;
    }
  }

  async uninstall(hooks: readonly Hook[]): Promise<HooksReport> {
    const { user, env, folder } = this;
    for (const hook of hooks) rmSync(join(folder, hook), { force: true });
    if (this.installed().length > 0 || !existsSync(folder)) return this.status();

    const foreign = await removeFront(user, env);
    const notes = await leaveLefthook(user, env);
    const ours = foreign.length === 0 ? [""] : readdirSync(folder).filter((n) => n !== "hooks");
    for (const name of ours) rmSync(join(folder, name), { recursive: true });
    if (foreign.length > 0) {
      notes.push(`Git no longer runs these, which are not ours: ${foreign.join(", ")}.`);
    }
    return this.status(notes);
  }

  async status(notes: string[] = []): Promise<HooksReport> {
    const stateOf = async (hook: Hook): Promise<HooksReport["hooks"][number]["state"]> => {
      if (!this.installed().includes(hook)) return "absent";
      return (await this.isReached(hook)) ? "installed" : "bypassed";
    };
    const hooks = await Promise.all(
      HOOKS.map(async (name) => ({ name, state: await stateOf(name) })),
    );
    const advice = (await hooksLeftBehind(this.user)).map(
      (name) => `Git does not run your ${name} hook, which is new. Run hook install again.`,
    );
    return { repository: this.user.root, hooks, notes: [...notes, ...advice] };
  }

  private installed(): Hook[] {
    return HOOKS.filter((hook) => existsSync(join(this.folder, hook)));
  }

  private async isReached(hook: Hook): Promise<boolean> {
    return (await isInFront(this.user, hook)) || isInLefthook(this.user, hook);
  }
}

import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { messageOf } from "../../../host/errors";
import { excerpt } from "../../../present/plain-text";
import { isOver } from "../../../present/run";
import type { codingMethods } from "../../../protocol/coding-api";
import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import type { ParsedParamsOf, ResultOf } from "../../../protocol/method";
import { pruneCaches } from "../../../repository/environment/prune";
import { cacheDirOf } from "../../../repository/snapshots/store";
import type { ActiveRuns } from "../../engine/active-run";
import { type Context, worktreesDir } from "../../engine/context";
import type { Coordinator } from "../../engine/flow/coordinator";
import type { RunStore } from "../../engine/state/run-store";
import type { StoredRun } from "../../engine/state/stored-run";
import { codeOf } from "./code-state";
import { standingAdoptions } from "./lineage";
import { moveSnapshotRefs } from "./move-refs";
import { clean, type Cleaning, requireCleanable } from "./results";
import { workshopOf } from "./workshop";

const DAY_MS = 24 * 3_600_000;
const RETENTION_CHECK_MS = 3_600_000;

type Selection = ParsedParamsOf<typeof codingMethods.cleanMany>;
type Outcomes = ResultOf<typeof codingMethods.cleanMany>["runs"];

/** Removes the worktrees of finished runs, one run at a time: on request, or as retention says. */
export class Cleaner {
  private readonly oneAtATime = pLimit(1);
  private cancelTimer: (() => void) | undefined;
  private isClosed = false;
  /** Trial runs and adoptions under way, which use the caches too. */
  readonly trials = new Set<Promise<unknown>>();

  constructor(
    private readonly context: Context,
    private readonly runStore: RunStore,
    private readonly activeRuns: ActiveRuns,
    private readonly coordinator: Coordinator,
  ) {}

  cleanOne(id: string, cleaning: Cleaning) {
    return this.oneAtATime(async () => {
      requireCleanable(this.runStore.read(id));
      await this.coordinator.resting(id);
      return clean(workshopOf(this.activeRuns.of(id)), cleaning).finally(() =>
        this.activeRuns.forget(id),
      );
    });
  }

  async cleanMany(selection: Selection, by: Cleaning["by"]): Promise<Outcomes> {
    const { id: only, adopted, olderThanMs, dryRun } = selection;
    if (only === undefined && !adopted && olderThanMs === undefined) {
      throw invalidInput(
        wording`Nothing was removed, since no run was named. Give an id, ${option("adopted")} or ${option("olderThanMs")}.`,
      );
    }
    const outcomes: Outcomes = [];
    for (const id of await this.context.store.read(() => this.withWorktrees())) {
      if (this.isClosed) throw new BridgeError("daemon_unavailable", "The daemon is stopping.");
      const stored = this.runStore.read(id);
      if (!this.matches(stored, selection)) continue;
      const run = { id, goal: excerpt(stored.run.goal, 200), kept: [], problem: null };
      try {
        const { kept } = await this.cleanOne(id, { force: false, dryRun, by });
        outcomes.push({ ...run, outcome: dryRun ? "removable" : "removed", kept });
      } catch (error) {
        const outcome = isOver(stored.run) ? "refused" : "unfinished";
        outcomes.push({ ...run, outcome, problem: messageOf(error) });
      }
    }
    return outcomes;
  }

  /** Resolves to the number of repositories whose caches were removed whole. */
  pruneCaches(unusedSince: number): Promise<number> {
    const { stateDir } = this.context.paths;
    const isBusy = (dir: string) =>
      this.trials.size > 0 ||
      this.runStore.idsWithStatus("running").some((id) => {
        const { repository } = this.runStore.read(id).run;
        return repository !== null && cacheDirOf(stateDir, repository) === dir;
      });
    return this.oneAtATime(() => pruneCaches(stateDir, unusedSince, isBusy));
  }

  /** The runs that still need their worktrees. */
  unfinished(): string[] {
    return this.withWorktrees().filter((id) => !isOver(this.runStore.read(id).run));
  }

  /** Applies the retention rules now and every hour, as the configuration has them each time. */
  keepRetaining(): void {
    const { clock, log } = this.context;
    void this.retain()
      .catch((err: unknown) => this.isClosed || log.error({ err }, "Retention failed"))
      .then(() => {
        if (this.isClosed) return;
        this.cancelTimer = clock.after(RETENTION_CHECK_MS, () => this.keepRetaining());
      });
  }

  /** Lets the removal under way end. */
  close(): Promise<void> {
    this.isClosed = true;
    this.cancelTimer?.();
    return this.oneAtATime(() => Promise.resolve());
  }

  private async retain(): Promise<void> {
    const { config, log } = this.context;
    const { adopted_days, finished_days, cache_days } = config.current().retention;
    await this.oneAtATime(() => moveSnapshotRefs(this.context));
    // Files carry the machine's own time.
    await this.pruneCaches(Date.now() - cache_days * DAY_MS);
    const rules = [
      { adopted: true, days: adopted_days },
      { adopted: false, days: finished_days },
    ];
    for (const { adopted, days } of rules) {
      if (days === undefined) continue;
      const selection = { adopted, olderThanMs: days * DAY_MS, dryRun: false };
      for (const { id, outcome, problem } of await this.cleanMany(selection, "bridge")) {
        const facts = { collaboration: id, problem };
        if (outcome === "removed") log.info(facts, "Retention removed the worktrees");
        if (outcome === "refused") log.warn(facts, "Retention left the worktrees");
      }
    }
  }

  private withWorktrees(): string[] {
    const ids = this.runStore.idsOfUncleanedCode();
    return ids.filter((id) => existsSync(worktreesDir(this.context, id)));
  }

  private matches(stored: StoredRun, { id, adopted, olderThanMs }: Selection): boolean {
    if (id !== undefined && id !== stored.id) return false;
    const { adoptions } = codeOf(stored);
    if (adopted && standingAdoptions(codeOf(stored)).length === 0) return false;
    const lastUse = Math.max(stored.run.updatedAt, ...adoptions.map(({ at }) => at));
    return olderThanMs === undefined || this.context.clock.now() - lastUse >= olderThanMs;
  }
}

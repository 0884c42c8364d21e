import { existsSync } from "node:fs";
import pLimit from "p-limit";
import type { codingMethods } from "../../protocol/coding-api";
import { BridgeError, messageOf } from "../../protocol/errors";
import type { ParsedParamsOf, ResultOf } from "../../protocol/method";
import { option } from "../../protocol/option-wording";
import { excerpt } from "../../protocol/plain-text";
import { type Context, worktreesDir } from "../context";
import type { Coordinator } from "../flow/coordinator";
import type { Sites } from "../site";
import type { Board } from "../state/board";
import type { Boards } from "../state/boards";
import { isFinal } from "../state/records";
import { codeOf } from "./code-state";
import { clean, type Cleaning, requireCleanable } from "./results";

const DAY_MS = 24 * 3_600_000;
const RETENTION_CHECK_MS = 3_600_000;

type Selection = ParsedParamsOf<typeof codingMethods.cleanMany>;
type Outcomes = ResultOf<typeof codingMethods.cleanMany>["runs"];

/** Removes the worktrees of finished runs, one run at a time: on request, or as retention says. */
export class Cleaner {
  private readonly oneAtATime = pLimit(1);
  private cancelTimer: (() => void) | undefined;
  private isClosed = false;

  constructor(
    private readonly context: Context,
    private readonly boards: Boards,
    private readonly sites: Sites,
    private readonly coordinator: Coordinator,
  ) {}

  cleanOne(id: string, cleaning: Cleaning) {
    return this.oneAtATime(async () => {
      requireCleanable(this.boards.read(id));
      await this.coordinator.resting(id);
      return clean(this.sites.of(id), cleaning).finally(() => this.sites.forget(id));
    });
  }

  async cleanMany(selection: Selection, by: Cleaning["by"]): Promise<Outcomes> {
    const { id: only, adopted, olderThanMs, dryRun } = selection;
    if (only === undefined && !adopted && olderThanMs === undefined) {
      const ways = `Give an id, ${option("adopted")} or ${option("olderThanMs")}.`;
      throw new BridgeError(
        "invalid_input",
        `Nothing was removed, since no run was named. ${ways}`,
      );
    }
    await this.boards.settled();
    const outcomes: Outcomes = [];
    for (const id of this.withWorktrees()) {
      if (this.isClosed) throw new BridgeError("daemon_unavailable", "The daemon is stopping.");
      const board = this.boards.read(id);
      if (!this.matches(board, selection)) continue;
      const run = { id, goal: excerpt(board.run.goal, 200), kept: [], problem: null };
      try {
        const { kept } = await this.cleanOne(id, { force: false, dryRun, by });
        outcomes.push({ ...run, outcome: dryRun ? "removable" : "removed", kept });
      } catch (error) {
        const outcome = isFinal(board.run.status) ? "refused" : "unfinished";
        outcomes.push({ ...run, outcome, problem: messageOf(error) });
      }
    }
    return outcomes;
  }

  /** The runs that still need their worktrees. */
  unfinished(): string[] {
    return this.withWorktrees().filter((id) => !isFinal(this.boards.read(id).run.status));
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
    const { adopted_days, finished_days } = config.current().retention;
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
    const ids = this.boards.idsOfUncleanedCode();
    return ids.filter((id) => existsSync(worktreesDir(this.context, id)));
  }

  private matches(board: Board, { id, adopted, olderThanMs }: Selection): boolean {
    if (id !== undefined && id !== board.id) return false;
    const { adoptions } = codeOf(board);
    if (adopted && adoptions.length === 0) return false;
    const lastUse = Math.max(board.run.updatedAt, ...adoptions.map(({ at }) => at));
    return olderThanMs === undefined || this.context.clock.now() - lastUse >= olderThanMs;
  }
}

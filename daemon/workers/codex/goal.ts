import { messageOf } from "../../host/errors";
import type { TurnResult } from "../../protocol/turn";
import { pauseGoal, type Thread } from "./thread";
import type { ParamsOf } from "./wire";

const MAX_OBJECTIVE_CHARS = 4000;
const REST_OF_OBJECTIVE = "… (the user's message holds the whole objective)";

/** While a goal is active, Codex starts turn after turn by itself. */
export class Goal {
  private status = "unset";
  private setting: Promise<unknown> | undefined;

  static refused(error: unknown): TurnResult {
    const message = `Codex did not take the goal: ${messageOf(error)}`;
    return { status: "failed", failure: { code: "unsupported", message } };
  }

  constructor(
    private readonly thread: Thread,
    private readonly objective: string,
    private readonly tokenBudget: number,
  ) {}

  get active(): boolean {
    return this.status === "active";
  }

  /** What an earlier goal spent would count against this one. */
  async clearPrevious(): Promise<void> {
    await this.thread.server.request("thread/goal/clear", { threadId: this.thread.id });
  }

  async start(): Promise<void> {
    this.status = "active";
    this.setting = this.thread.server.request("thread/goal/set", {
      threadId: this.thread.id,
      objective: shorten(this.objective),
      tokenBudget: this.tokenBudget,
      status: "active",
      origin: "user",
    });
    await this.setting;
  }

  /** Updates that belong to no turn are echoes, perhaps of an earlier goal. */
  updated({ turnId, goal }: ParamsOf<"thread/goal/updated">): void {
    if (turnId) this.status = goal.status;
  }

  /** If this fails, the goal is paused when its thread is next loaded. */
  async pause(): Promise<void> {
    await this.setting?.catch(() => undefined);
    await pauseGoal(this.thread.server, this.thread.id).catch(() => undefined);
  }

  /** Tells the user why the work ended, unless the goal was met. */
  shortfall(): string | undefined {
    if (this.status === "complete") return undefined;
    return this.status === "budgetLimited"
      ? `The goal was not met: its budget of ${this.tokenBudget} tokens is spent.`
      : `The goal was not met: Codex left it ${this.status}.`;
  }
}

function shorten(objective: string): string {
  const characters = Array.from(objective);
  if (characters.length <= MAX_OBJECTIVE_CHARS) return objective;
  const kept = characters.slice(0, MAX_OBJECTIVE_CHARS - REST_OF_OBJECTIVE.length);
  return kept.join("") + REST_OF_OBJECTIVE;
}

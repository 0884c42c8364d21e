import prettyMs from "pretty-ms";
import { failureOf } from "../host/agent-failure";
import { type Clock, within } from "../host/clock";
import { deferred } from "../host/deferred";
import { messageOf } from "../host/errors";
import type { Logger } from "../host/log";
import type {
  AgentQuestion,
  PermissionRequest,
  SessionInfo,
  ToolResult,
  TurnEvent,
  TurnRequest,
  TurnResult,
} from "../protocol/turn";
import { workerMethods } from "../protocol/worker";
import type { RunningTurn, TurnHooks, TurnOrder } from "./agents";
import { Countdown } from "./countdown";
import type { Generation } from "./generation";
import { UsageOfAttempts } from "../host/usage";

/** How long a worker has to end a turn that was told to stop. */
export const INTERRUPT_GRACE_MS = 15_000;

export const RATE_LIMIT_WAITS_MS = [1000, 5000, 15_000, 30_000, 60_000];
const CARRY_ON = "(A rate limit cut short an attempt at this. Do not repeat what it has done.)";

export const NO_LIVE_TURN: ToolResult = {
  text: "This turn has ended, so the call did nothing.",
  isError: true,
};

/** One turn as its caller sees it: it ends exactly once, and calls no hook after that. */
export class Turn implements RunningTurn {
  private readonly outcome = deferred<TurnResult>();
  readonly result = this.outcome.promise;
  hasEnded = false;
  lastSession: SessionInfo | undefined;

  private generation: Generation | undefined;
  private limits: { inactivity: Countdown; total?: Countdown } | undefined;
  private grace: Countdown | undefined;
  /** Once it has been told to stop: what it then ends with. */
  private stopResult: TurnResult | undefined;
  /** Resolves when it has been told to stop, or has ended. */
  private readonly over = deferred();
  private readonly usage = new UsageOfAttempts();
  private waitsForUser = 0;
  private droppedToolCall = false;

  constructor(
    readonly order: TurnOrder,
    private readonly hooks: TurnHooks,
    private readonly context: { clock: Clock; log: Logger },
  ) {}

  /** Resolves once the worker has let go of the turn, which may be long after the turn ended. */
  async runOn(generation: Generation, inactivityMs: number): Promise<void> {
    const { agent, timeoutMs, ...request } = this.order;
    this.generation = generation;
    this.limits = {
      inactivity: this.limit("inactive", inactivityMs, "showed no activity for"),
      total: timeoutMs === undefined ? undefined : this.limit("timeout", timeoutMs, "ran for"),
    };
    generation.turns.set(request.turnId, this);
    // Sent first, so that a hook which interrupts at once reaches a turn that the worker knows.
    const answer = attempt(generation, request);
    this.emit({ type: "worker_assigned", agent, generation: generation.number });

    const result = await this.outlastRateLimit(await answer, generation, request);
    generation.turns.delete(request.turnId);
    // An answer that crossed the order to stop is still an answer, unless a tool call was dropped
    // on the way: that call may have taken back a verdict.
    const isWhole = result.status === "completed" && !this.droppedToolCall;
    this.end(isWhole ? result : (this.stopResult ?? result));
  }

  async steer(text: string): Promise<boolean> {
    if (!this.generation || !this.isLive) return false;
    const answer = this.generation.ask(workerMethods.steer, { turnId: this.order.turnId, text });
    return answer.then(({ accepted }) => accepted).catch(() => false);
  }

  interrupt(): void {
    this.stop({ status: "interrupted" });
  }

  /** Asks the worker to end the turn, and ends it anyway if the worker does not. */
  stop(result: TurnResult): void {
    if (!this.isLive) return;
    this.stopResult = result;
    if (!this.generation) {
      this.end(result);
      return;
    }
    this.pauseLimits();
    this.grace = new Countdown(this.context.clock, INTERRUPT_GRACE_MS, () => this.end(result));
    this.generation.tell(workerMethods.interrupt, { turnId: this.order.turnId });
    this.over.resolve();
  }

  end(result: TurnResult): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.pauseLimits();
    this.grace?.pause();
    this.over.resolve();
    this.outcome.resolve(result);
  }

  emit(event: TurnEvent): void {
    if (this.hasEnded) return;
    this.limits?.inactivity.refill();
    if (event.type === "session") this.lastSession = event.session;
    try {
      const isUsage = event.type === "usage";
      this.hooks.onEvent(isUsage ? { ...event, usage: this.usage.total(event.usage) } : event);
    } catch (error) {
      this.reportHookError(error);
    }
  }

  async callTool(name: string, args: unknown): Promise<ToolResult> {
    if (!this.isLive) {
      this.droppedToolCall = true;
      return NO_LIVE_TURN;
    }
    this.limits?.inactivity.refill();
    try {
      return await this.hooks.callTool(name, args);
    } catch (error) {
      this.reportHookError(error);
      return { text: `The tool failed: ${messageOf(error)}`, isError: true };
    } finally {
      this.limits?.inactivity.refill();
    }
  }

  requestPermission(request: PermissionRequest): Promise<boolean> {
    return this.waitForUser(() => this.hooks.requestPermission?.(request), false);
  }

  askQuestion(question: AgentQuestion): Promise<string | null> {
    return this.waitForUser(() => this.hooks.askQuestion?.(question), null);
  }

  /** A passing limit is waited out, and the agent then goes on in the same session. */
  private async outlastRateLimit(first: TurnResult, generation: Generation, request: TurnRequest) {
    let result = first;
    for (const waitMs of RATE_LIMIT_WAITS_MS) {
      if (result.status !== "failed" || !result.failure.passing || !this.isLive) break;
      const text = `The provider is limiting requests. Trying again in ${prettyMs(waitMs)}.`;
      this.emit({ type: "progress", kind: "notice", text });
      if (!(await this.isLiveAfter(waitMs))) break;

      this.usage.nextAttempt();
      const resume = this.lastSession?.resume ?? request.session.resume;
      const prompt = `${request.prompt}\n\n${CARRY_ON}`;
      result = await attempt(generation, {
        ...request,
        prompt,
        session: { ...request.session, resume },
      });
    }
    return result;
  }

  private async isLiveAfter(waitMs: number): Promise<boolean> {
    this.limits?.inactivity.pause();
    await within(this.context.clock, waitMs, this.over.promise);
    this.resumeLimits();
    return this.isLive;
  }

  private get isLive(): boolean {
    return !this.hasEnded && !this.stopResult;
  }

  private async waitForUser<Answer>(
    ask: () => Promise<Answer> | undefined,
    noAnswer: Answer,
  ): Promise<Answer> {
    if (!this.isLive) return noAnswer;
    this.waitsForUser += 1;
    this.pauseLimits();
    try {
      return (await Promise.race([ask(), this.over.promise.then(() => noAnswer)])) ?? noAnswer;
    } catch (error) {
      this.reportHookError(error);
      return noAnswer;
    } finally {
      this.waitsForUser -= 1;
      this.resumeLimits();
    }
  }

  private limit(code: "timeout" | "inactive", limitMs: number, what: string): Countdown {
    const length = prettyMs(limitMs, { verbose: true });
    const message = `${this.order.agent} ${what} ${length}, so its turn was stopped. Try again, or raise the limit under "sessions" in the config.`;
    const expire = () => this.stop({ status: "failed", failure: { code, message } });
    return new Countdown(this.context.clock, limitMs, expire);
  }

  private pauseLimits(): void {
    this.limits?.inactivity.pause();
    this.limits?.total?.pause();
  }

  private resumeLimits(): void {
    if (this.waitsForUser > 0 || !this.isLive) return;
    this.limits?.inactivity.refill();
    this.limits?.inactivity.resume();
    this.limits?.total?.resume();
  }

  private reportHookError(error: unknown): void {
    this.context.log.error({ err: error, turnId: this.order.turnId }, "A turn's hook failed");
  }
}

function attempt(generation: Generation, request: TurnRequest): Promise<TurnResult> {
  return generation
    .call(workerMethods.runTurn, request)
    .catch((error: unknown) => ({ status: "failed", failure: failureOf(error) }));
}

import prettyMs from "pretty-ms";
import type { AgentConfig } from "../config/schema";
import { AgentFailure, failureOf } from "../host/agent-failure";
import { pause } from "../host/clock";
import type { AgentStatus } from "../protocol/agents-api";
import type { Failure, RateLimit } from "../protocol/turn";
import {
  allowedWithoutReload,
  changesGuardedKey,
  holdsRevokedRight,
  isSame,
  narrowed,
  waitingChange,
} from "./config-change";
import type { RegistryContext } from "./context";
import { CRASH_WINDOW_MS, CrashBudget, MAX_CRASHES } from "./crash-budget";
import type { Generation, GenerationListener } from "./generation";
import { HotSwap } from "./hot-swap";
import { mayFallBack } from "./launch";
import type { GenerationSource } from "./session";
import { Sessions } from "./sessions";
import type { Turn } from "./turn";
import { agentFingerprint, ChangeDetector } from "./watch";

/** How long a worker outlasts its idle sessions. */
export const REST_DELAY_MS = 60_000;

/** Decides when one agent's worker starts, is swapped or stops. */
export class Agent implements GenerationListener, GenerationSource {
  readonly sessions: Sessions;
  /** As the file has it. */
  wanted: AgentConfig;

  private readonly generations: HotSwap;
  private readonly crashes: CrashBudget;
  private readonly sources = new ChangeDetector();
  private readonly rateLimits = new Map<string, RateLimit>();
  /** The start that turns wait for while no generation is selected. */
  private starting: { done: Promise<void>; afterCrash: boolean } | undefined;
  private backingOff: AbortController | undefined;
  private cancelRest: (() => void) | undefined;
  private lastFailure: Failure | undefined;
  /** Set while it may start no worker. */
  private closedBecause: Failure | undefined;

  constructor(
    /** In effect. */
    public config: AgentConfig,
    private readonly context: RegistryContext,
    readonly onChange: () => void,
  ) {
    this.wanted = config;
    this.crashes = new CrashBudget(context.clock);
    this.sessions = new Sessions(this, context);
    this.generations = new HotSwap(this.sessions, this, context);
  }

  current(): Generation | undefined {
    const { selected } = this.generations;
    return selected?.isRunning && !this.closedBecause ? selected : undefined;
  }

  async ready(): Promise<Generation> {
    for (;;) {
      if (this.closedBecause) throw new AgentFailure(this.closedBecause);
      const { selected } = this.generations;
      if (selected?.isRunning) {
        this.restLater();
        return selected;
      }
      if (selected) await selected.gone;
      else if (this.starting) await this.starting.done;
      else if (this.crashes.isSpent) throw new AgentFailure(this.gaveUp());
      else await this.start(0);
    }
  }

  run(turn: Turn): void {
    this.sessions.run(turn);
    this.onChange();
    void turn.result.then(() => {
      this.restLater();
      this.onChange();
    });
  }

  reload(): Promise<void> {
    return this.generations.inTurn(async () => {
      await this.swapTo(this.wanted);
      this.crashes.refill();
    });
  }

  /** Takes its section from the file. Less access applies now; the rest is up to `watch` or `reload`. */
  configure(wanted: AgentConfig): void {
    const isUndone = !isSame(this.wanted, wanted) && isSame(this.config, wanted);
    if (isUndone && this.generations.selected) this.lastFailure = undefined;
    this.wanted = wanted;
    this.closedBecause = undefined;
    this.revokeRights();
    if (!this.generations.selected) this.config = allowedWithoutReload(this.config, wanted);
  }

  /** One look at its sources. Resolves to true if a change has yet to settle. */
  async watch(): Promise<boolean> {
    const hasRun = this.generations.selected ?? this.lastFailure;
    if (!hasRun || !this.wanted.hot_reload || this.closedBecause) return false;
    const target = () => allowedWithoutReload(this.config, this.wanted);
    const state = this.sources.look(await agentFingerprint(target(), this.context));
    if (state !== "changed") return state === "changing";

    const swap = this.generations.inTurn(async () => {
      // A reload ahead in the queue may have taken the change already.
      if (this.sources.isKnown(await agentFingerprint(target(), this.context))) return;
      await this.swapTo(target());
      this.crashes.refill();
    });
    // `swapTo` has reported it.
    swap.catch(() => undefined);
    return false;
  }

  /** Running turns finish; no new one starts, until `configure` is called again. */
  close(reason: Failure): void {
    this.closedBecause = reason;
    this.backingOff?.abort();
    this.generations.deselect();
  }

  async dispose(reason: Failure): Promise<void> {
    this.closedBecause = reason;
    this.backingOff?.abort();
    this.cancelRest?.();
    await this.sessions.dispose();
    await this.generations.dispose();
  }

  status(): AgentStatus {
    const { selected, number, draining } = this.generations;
    const failure = !selected && this.crashes.isSpent ? this.gaveUp() : this.lastFailure;
    const problems = [failure?.message, waitingChange(this.config, this.wanted)];
    return {
      name: this.config.name,
      runtime: this.config.runtime,
      generation: number,
      health: this.health(),
      info: selected?.info ?? null,
      turnsInFlight: this.sessions.liveTurns().length,
      draining: [...draining].map((old) => ({
        generation: old.number,
        turnsInFlight: old.turns.size,
      })),
      rateLimits: [...this.rateLimits.values()],
      problem: problems.filter(Boolean).join("\n") || null,
    };
  }

  onLost(generation: Generation, failure: Failure): void {
    if (generation !== this.generations.selected) return;
    this.generations.selected = undefined;
    this.lastFailure = failure;
    this.restart();
  }

  onRateLimits(limits: RateLimit[]): void {
    for (const limit of limits) this.rateLimits.set(limit.name, limit);
    this.onChange();
  }

  /** A worker that nobody uses gives its memory back. The next turn starts another. */
  private restLater(): void {
    this.cancelRest?.();
    if (this.closedBecause) return;
    const idleMs = this.context.config.current().sessions.idle_timeout_ms + REST_DELAY_MS;
    this.cancelRest = this.context.clock.after(idleMs, () => {
      // After a rejected reload, this generation may be the only one that works.
      if (this.lastFailure || this.sessions.liveTurns().length > 0) return;
      this.generations.deselect();
      this.onChange();
    });
  }

  private revokeRights(): void {
    const before = this.config;
    this.config = narrowed(before, this.wanted);
    const message = `The config took access away from ${before.name}, so this turn was stopped. Retry it to go on with less.`;
    for (const turn of this.sessions.liveTurns()) {
      if (!holdsRevokedRight(turn.order.session, before, this.config)) continue;
      turn.stop({ status: "failed", failure: { code: "unsupported", message } });
    }
  }

  private health(): AgentStatus["health"] {
    if (this.generations.selected) return "ready";
    if (this.starting) return this.starting.afterCrash ? "restarting" : "starting";
    return this.lastFailure ? "failed" : "idle";
  }

  private restart(): void {
    const backoffMs = this.crashes.spend();
    if (!this.crashes.isSpent && !this.closedBecause) {
      this.start(backoffMs).catch(() => this.restart());
    }
    this.onChange();
  }

  private start(backoffMs: number): Promise<void> {
    const done = this.backOff(backoffMs)
      .then(() => this.generations.inTurn(() => this.startUnlessRunning()))
      .finally(() => {
        this.starting = undefined;
        this.onChange();
      });
    this.starting = { done, afterCrash: backoffMs > 0 };
    this.onChange();
    return done;
  }

  private async backOff(delayMs: number): Promise<void> {
    if (delayMs === 0) return;
    this.backingOff = new AbortController();
    await pause(this.context.clock, delayMs, this.backingOff.signal);
  }

  private async startUnlessRunning(): Promise<void> {
    if (this.generations.selected) return;
    try {
      await this.swapTo(this.config);
    } catch (error) {
      // With no generation to fall back on, a broken installation must not take the agent away.
      if (!mayFallBack(this.config, failureOf(error), this.context)) throw error;
      await this.swapTo(this.config, true);
    }
  }

  private async swapTo(config: AgentConfig, ownBundle = false): Promise<void> {
    if (this.closedBecause) throw new AgentFailure(this.closedBecause);
    // Taken first: a file that changes during the launch then still counts as a change.
    const fingerprint = await agentFingerprint(config, this.context);
    this.sources.markTried(fingerprint);
    const onSelected = () => {
      this.sources.markInUse(fingerprint);
      // The file may have taken a right away while this one started.
      this.config = narrowed(config, this.wanted);
      if (!ownBundle) this.lastFailure = undefined;
      this.restLater();
      this.backingOff?.abort();
    };
    try {
      const reopen = !changesGuardedKey(this.config, config);
      await this.generations.swap({ config, ownBundle, reopen, onSelected });
    } catch (error) {
      const { code, message } = failureOf(error);
      const { selected } = this.generations;
      const kept = selected && `The reload was rejected, and generation ${selected.number} stays.`;
      this.lastFailure = { code, message: [kept, message].filter(Boolean).join(" ") };
      this.context.log.warn({ agent: config.name }, this.lastFailure.message);
      const advice = selected ? undefined : waitingChange(config, this.wanted);
      const explained = [this.lastFailure.message, advice].filter(Boolean).join("\n");
      throw new AgentFailure({ code, message: explained });
    } finally {
      this.dropIfClosed();
      this.onChange();
    }
  }

  /** It may have left the config while its candidate started. */
  private dropIfClosed(): void {
    if (this.closedBecause) this.generations.deselect();
  }

  private gaveUp(): Failure {
    const { name } = this.config;
    const window = prettyMs(CRASH_WINDOW_MS, { verbose: true });
    const message = `${name} failed ${MAX_CRASHES} times in ${window}, so it is not restarted for now. Fix the cause, then run "agent-bridge reload ${name}". ${this.lastFailure?.message ?? ""}`;
    return { code: "crashed", message };
  }
}

import pLimit from "p-limit";
import prettyMs from "pretty-ms";
import { AgentFailure, DAEMON_STOPPING } from "../host/agent-failure";
import type { Failure } from "../protocol/turn";
import { workerMethods } from "../protocol/worker";
import type { RegistryContext } from "./context";
import { TOO_LATE, within } from "./countdown";
import type { Generation, GenerationListener } from "./generation";
import { launch, type Launch } from "./launch";
import type { Sessions } from "./sessions";

interface Swap extends Omit<Launch, "number"> {
  /** Whether the old generation's sessions are reopened on the new one. */
  reopen: boolean;
  /** Runs in the same instant as the selection. */
  onSelected(): void;
}

/** One agent's generations, and the handover from one to the next. */
export class HotSwap {
  /** The one that takes new turns. */
  selected: Generation | undefined;
  /** That of the last one selected. A rejected candidate uses up no number. */
  number = 0;
  readonly draining = new Set<Generation>();

  /** All that may have a process, candidates too. */
  private readonly all = new Set<Generation>();
  private readonly oneAtATime = pLimit(1);
  private disposed = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly listener: GenerationListener,
    private readonly context: RegistryContext,
  ) {}

  /** Swaps take turns. Their drains do not, so any number of generations may still be finishing. */
  inTurn(work: () => Promise<void>): Promise<void> {
    return this.oneAtATime(work);
  }

  /** Only within `inTurn`. Resolves once the new generation is selected. If it rejects, nothing changed. */
  async swap(swap: Swap): Promise<void> {
    // 1. Start a candidate.
    this.refuseIfDisposed();
    const number = this.number + 1;
    const candidate = await launch({ ...swap, number }, this.listener, this.context);
    this.all.add(candidate);
    void candidate.gone.then(() => this.all.delete(candidate));

    // 2. Wait until it is ready.
    try {
      this.refuseIfDisposed();
      await candidate.initialize();
      this.refuseIfDisposed();
    } catch (error) {
      await candidate.stop();
      throw error;
    }

    // 3. Select it. With no `await` here, every turn sees either the old one or the new one.
    const old = this.selected;
    this.selected = candidate;
    this.number = number;
    swap.onSelected();
    candidate.log.info({ version: candidate.info?.version }, "Selected a new generation");

    if (old) void this.retire(old, swap.reopen);
  }

  /** Lets the selected generation finish, with none to follow it. */
  deselect(): void {
    const old = this.selected;
    this.selected = undefined;
    if (old) void this.retire(old, false);
  }

  private async retire(old: Generation, reopen: boolean): Promise<void> {
    // 4. Drain: idle sessions leave now, and busy ones when their turn ends.
    this.draining.add(old);
    old.tell(workerMethods.drain, {});
    const vacated = this.sessions.vacate(old, reopen);
    const limitMs = this.context.config.current().sessions.drain_timeout_ms;
    if ((await within(this.context.clock, limitMs, vacated)) === TOO_LATE) {
      const failure = drainFailure(limitMs);
      for (const turn of old.turns.values()) turn.stop({ status: "failed", failure });
      await vacated;
    }

    // 5. Stop it.
    await old.stop();
    this.draining.delete(old);
    old.log.info("Stopped a drained generation");
    this.listener.onChange();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.selected = undefined;
    await Promise.all([...this.all].map((generation) => generation.stop()));
    // A candidate that was being launched stops itself.
    await this.oneAtATime(() => undefined);
  }

  private refuseIfDisposed(): void {
    if (this.disposed) throw new AgentFailure(DAEMON_STOPPING);
  }
}

function drainFailure(limitMs: number): Failure {
  const length = prettyMs(limitMs, { verbose: true });
  const message = `The agent was reloaded ${length} ago, so this turn was stopped and any goal paused. Its session is kept: ask it to continue.`;
  return { code: "timeout", message };
}

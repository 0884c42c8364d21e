import { setTimeout as delay } from "node:timers/promises";
import { failureOf } from "../host/agent-failure";
import type { RegistryContext } from "./context";
import type { Generation } from "./generation";
import { type GenerationSource, Session } from "./session";
import type { Turn } from "./turn";

const DISPOSE_GRACE_MS = 2000;

/** One agent's sessions that are in use or kept warm. */
export class Sessions {
  private readonly byKey = new Map<string, Session>();
  /** Those between turns, least recently used first, each with what cancels its idle timer. */
  private readonly warm = new Map<Session, () => void>();
  private readonly turns = new Map<Turn, Session>();
  private disposed = false;

  constructor(
    private readonly source: GenerationSource,
    private readonly context: Pick<RegistryContext, "clock" | "config">,
  ) {}

  /** Those that have not ended, whether they run or wait. */
  liveTurns(): Turn[] {
    return [...this.turns.keys()].filter((turn) => !turn.hasEnded);
  }

  run(turn: Turn): void {
    const session = this.sessionFor(turn.order.session.key);
    this.cool(session);
    this.turns.set(turn, session);
    void session
      .run(turn, this.limits().inactivity_timeout_ms)
      .catch((error: unknown) => turn.end({ status: "failed", failure: failureOf(error) }))
      .then(() => {
        this.turns.delete(turn);
        if (![...this.turns.values()].includes(session)) this.keepWarm(session);
      });
  }

  async close(key: string, { atAnyCost = false } = {}): Promise<void> {
    const session = this.byKey.get(key);
    if (!session) return;
    this.cool(session);
    await session.close(atAnyCost);
  }

  /** Resolves once no session needs that generation. Idle ones leave at once, all together. */
  async vacate(generation: Generation, reopen: boolean): Promise<void> {
    const held = [...this.byKey.values()].filter((session) => session.holder === generation);
    await Promise.all(held.map((session) => session.moveOn(reopen)));
  }

  /** Interrupts every turn, and gives the workers a moment to pause their goals. */
  async dispose(): Promise<void> {
    this.disposed = true;
    for (const session of this.warm.keys()) this.cool(session);
    const turns = this.liveTurns();
    for (const turn of turns) turn.interrupt();
    const ended = Promise.all(turns.map((turn) => turn.result));
    await Promise.race([ended, delay(DISPOSE_GRACE_MS, undefined, { ref: false })]);
  }

  private sessionFor(key: string): Session {
    const session: Session =
      this.byKey.get(key) ??
      new Session(key, this.source, this.context.clock, () => {
        if (session.holder) return;
        this.cool(session);
        this.byKey.delete(key);
      });
    this.byKey.set(key, session);
    return session;
  }

  private keepWarm(session: Session): void {
    if (this.byKey.get(session.key) !== session || this.disposed) return;
    const { idle_timeout_ms, max_idle_sessions } = this.limits();
    const close = () => void this.close(session.key);
    this.warm.set(session, this.context.clock.after(idle_timeout_ms, close));

    const surplus = Math.max(0, this.warm.size - max_idle_sessions);
    for (const { key } of [...this.warm.keys()].slice(0, surplus)) void this.close(key);
  }

  private cool(session: Session): void {
    this.warm.get(session)?.();
    this.warm.delete(session);
  }

  private limits() {
    return this.context.config.current().sessions;
  }
}

import { BridgeError } from "../../daemon/protocol/errors";
import { Random } from "./random";

export const HOUR_MS = 3_600_000;
const EPOCH = Date.UTC(2026, 0, 1);

/** One daemon process. Once it is dead, nothing reaches it and nothing that it does gets out. */
export interface Life {
  alive: boolean;
}

/** Time, chance and the record of one seed. */
export class World {
  readonly random: Random;
  readonly trace: string[] = [];
  /** How often each fault, and each outcome of note, came about. */
  readonly counts = new Map<string, number>();
  readonly files = new Map<string, string>();
  violation: string | undefined;
  isStormy = true;
  life: Life = { alive: false };
  awakeMs = 0;
  onCrash = () => {};

  private sleptMs = 0;
  private clockErrorMs = 0;
  private serial = 0;
  /** The next one is last. */
  private readonly agenda: { at: number; run: (() => void) | undefined }[] = [];
  private readonly weights = new Map<string, number>();

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  /** What a server's clock shows. */
  get trueTime(): number {
    return EPOCH + this.awakeMs + this.sleptMs;
  }

  /** What the daemon's machine believes. */
  get wallTime(): number {
    return this.trueTime + this.clockErrorMs;
  }

  after(delayMs: number, run: () => void): () => void {
    const entry = { at: this.awakeMs + Math.max(0, delayMs), run };
    const lastLater = this.agenda.findLastIndex(({ at }) => at > entry.at);
    this.agenda.splice(lastLater + 1, 0, entry);
    return () => (entry.run = undefined);
  }

  /** The same, for something that dies with the present daemon. */
  whileAlive(delayMs: number, run: () => void): () => void {
    const { life } = this;
    return this.after(delayMs, () => life.alive && run());
  }

  pause(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.whileAlive(delayMs, resolve));
  }

  step(): void {
    let entry = this.agenda.pop();
    while (!entry.run) entry = this.agenda.pop();
    this.awakeMs = entry.at;
    entry.run();
  }

  /** Each seed leaves some kinds of fault out and has many of others, which reaches rarer states. */
  fault(kind: string, probability: number): boolean {
    if (!this.isStormy) return false;
    if (!this.weights.has(kind)) this.weights.set(kind, this.random.pick([0, 0, 1, 1, 3]));
    if (!this.random.chance(probability * this.weights.get(kind))) return false;
    this.count(kind);
    return true;
  }

  mayCrash(where: string, probability: number): void {
    if (!this.life.alive || !this.fault(`daemon crashes ${where}`, probability)) return;
    this.life.alive = false;
    this.onCrash();
  }

  sleep(ms: number): void {
    this.sleptMs += ms;
  }

  disturbClock(): void {
    const jumpMs = this.random.pick([5000, HOUR_MS / 6, 11 * HOUR_MS]);
    if (this.fault("machine sleeps", 0.04)) this.sleep(jumpMs);
    if (this.fault("clock jumps forward", 0.04)) this.clockErrorMs += jumpMs;
    if (this.fault("clock jumps back", 0.04)) this.clockErrorMs -= jumpMs;
  }

  /** A word that is in no other text, so that an oracle can follow it. */
  token(kind: string): string {
    return `${kind}${++this.serial}x`;
  }

  /** A user's request. It may be refused with a reason, and a dead daemon's answer never arrives. */
  request(what: string, send: () => Promise<any>, onAnswer?: (answer: any) => void): void {
    const { life } = this;
    if (!life.alive) return;
    this.note(`user: ${what}`);
    (async () => send())().then(
      (answer) => life.alive && onAnswer?.(answer),
      (error) => {
        if (error instanceof BridgeError) this.note(`refused: ${what}: ${error.message}`);
        else if (life.alive) this.fail(`"${what}" threw ${error.stack}`);
      },
    );
  }

  count(kind: string): void {
    this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
    this.note(`* ${kind}`);
  }

  note(text: string): void {
    this.trace.push(`${this.awakeMs.toFixed(0).padStart(7)} ${text}`);
  }

  check(holds: unknown, violation: string): void {
    if (!holds) this.fail(violation);
  }

  fail(violation: string): void {
    this.violation ??= violation;
  }
}

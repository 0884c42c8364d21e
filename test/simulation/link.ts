import type { World } from "./world";

/** The daemon's end of a worker's pipes. Each direction keeps its order, and takes any time. */
export class Link {
  private readonly handlers = new Map<string, (params: unknown, token?: object) => unknown>();
  private readonly unanswered = new Set<(error: Error) => void>();
  private readonly lastArrival = { up: 0, down: 0 };
  private isDisposed = false;

  constructor(
    private readonly world: World,
    /** Runs as the daemon sends a request. What it returns runs when the request arrives. */
    private readonly onSent: (method: string, params: any, answer: Answer) => () => void,
  ) {}

  sendRequest(method: string, params: unknown): Promise<unknown> {
    if (this.isDisposed) throw new Error("Connection is disposed.");
    return new Promise((resolve, reject) => {
      this.unanswered.add(reject);
      const answer = (result: unknown) =>
        this.carry("up", () => {
          this.unanswered.delete(reject);
          if (result instanceof Error) reject(result);
          else resolve(result);
        });
      if (this.world.life.alive) this.carry("down", this.onSent(method, params, answer));
    });
  }

  onRequest(method: string, handler: (params: unknown) => unknown): void {
    this.handlers.set(method, handler);
  }

  onNotification({ method }: { method: string }, handler: (params: unknown) => void): void {
    this.handlers.set(method, handler);
  }

  onError(): void {}

  listen(): void {}

  dispose(): void {
    this.isDisposed = true;
    for (const reject of this.unanswered) reject(new Error("Connection is disposed."));
  }

  /** For the worker. */
  toDaemon(method: string, params: unknown): Promise<any> {
    return new Promise((resolve) => {
      this.carry("up", async () => {
        const result = await this.handlers.get(method)(params, {});
        if (result !== undefined) this.carry("down", () => resolve(result));
      });
    });
  }

  carry(direction: "up" | "down", arrive: () => void): void {
    const { world, lastArrival } = this;
    if (!world.life.alive) return;
    const delayMs = world.fault("message is slow", 0.02) ? 1500 : world.random.below(20);
    lastArrival[direction] = Math.max(lastArrival[direction], world.awakeMs + delayMs);
    world.whileAlive(lastArrival[direction] - world.awakeMs, arrive);
  }
}

export type Answer = (result: unknown) => void;

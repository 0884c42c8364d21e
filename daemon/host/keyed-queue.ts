/** Runs the steps of one key one after another, and all keys side by side. */
export class KeyedQueue {
  private readonly lastSteps = new Map<string, Promise<void>>();

  /** A step that fails does not hold up the next. */
  run<Result>(key: string, step: () => Promise<Result>): Promise<Result> {
    const result = (this.lastSteps.get(key) ?? Promise.resolve()).then(step);
    const forget = () => {
      if (this.lastSteps.get(key) === settled) this.lastSteps.delete(key);
    };
    const settled: Promise<void> = result.then(forget, forget);
    this.lastSteps.set(key, settled);
    return result;
  }

  /** Resolves once the steps that are queued now have ended. */
  async settled(): Promise<void> {
    await Promise.all(this.lastSteps.values());
  }
}

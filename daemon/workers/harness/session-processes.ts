interface SessionProcess {
  readonly alive: boolean;
  stop(): Promise<void>;
}

/** One warm process for each open session, for runtimes that let go of one only by ending. */
export class SessionProcesses<Process extends SessionProcess> {
  private readonly processes = new Map<string, Process>();

  /** The session's process if it still fits, or else a new one, started once the old has ended. */
  async obtain(key: string, fits: (warm: Process) => boolean, start: () => Promise<Process>) {
    const warm = this.processes.get(key);
    if (warm?.alive && fits(warm)) return warm;

    await this.stop(key);
    const started = await start();
    this.processes.set(key, started);
    return started;
  }

  some(test: (warm: Process) => boolean): boolean {
    return [...this.processes.values()].some(test);
  }

  async stop(key: string): Promise<void> {
    await this.processes.get(key)?.stop();
    this.processes.delete(key);
  }
}

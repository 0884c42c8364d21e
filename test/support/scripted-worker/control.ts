import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Behaviour, type Entry, readBehaviour } from "./script";

const POLL_MS = 10;

/** The worker's side of the folder that it shares with the test. */
export class Control {
  constructor(
    readonly dir: string,
    private readonly generation: number,
  ) {}

  behaviour(): Behaviour {
    return readBehaviour(this.dir);
  }

  record(type: Entry["type"], details: object = {}): void {
    const entry = { type, generation: this.generation, pid: process.pid, ...details };
    appendFileSync(join(this.dir, "journal.jsonl"), JSON.stringify(entry) + "\n");
  }

  async hold(name: string, signal?: AbortSignal, onPoll?: () => void): Promise<void> {
    this.record("holding", { name });
    while (!existsSync(join(this.dir, "released", name))) {
      onPoll?.();
      await delay(POLL_MS, undefined, { signal });
    }
  }
}

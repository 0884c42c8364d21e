import type { Client } from "./client";
import { isTransient } from "./errors";

const MAX_FAILURES = 8;

/** A proxy that cuts off one large file looks like an outage, and must not hold a thread for ever. */
export class Patience {
  private readonly failures = new Map<string, number>();

  /** Returns only if repeating the task is pointless. An outage of the whole server never counts. */
  async rethrowUnlessSpent(client: Client, task: string, error: unknown): Promise<void> {
    if (!isTransient(error)) return;
    await client.me();
    const failures = (this.failures.get(task) ?? 0) + 1;
    this.failures.set(task, failures);
    if (failures < MAX_FAILURES) throw error;
  }

  forget(task: string): void {
    this.failures.delete(task);
  }
}

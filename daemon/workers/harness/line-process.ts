import { randomUUID } from "node:crypto";
import type { AgentFailure } from "../../host/agent-failure";
import { deferred, type Deferred } from "../../host/deferred";
import { type Child, crashOf } from "./children";
import { readJsonLines, writeJsonLine } from "./json-lines";

/** A process that speaks JSON lines, holds one session and takes its turns one after another. */
export abstract class LineProcess<Listener extends { crashed(failure: AgentFailure): void }> {
  /** The bridge's turn that is running on it. */
  turn: Listener | undefined;
  protected crash: AgentFailure | undefined;
  /** By id, the requests that it has yet to answer. */
  protected readonly awaited = new Map<string, Deferred<unknown>>();
  private readonly closed: Promise<void>;

  protected constructor(
    runtime: string,
    protected readonly child: Child,
  ) {
    this.closed = readJsonLines(child, (value) => this.receive(value)).then(() => {
      this.crash = crashOf(runtime, child);
      for (const request of this.awaited.values()) request.reject(this.crash);
      this.turn?.crashed(this.crash);
    });
  }

  get alive(): boolean {
    return !this.crash;
  }

  async stop(): Promise<void> {
    await this.child.stop();
    await this.closed;
  }

  protected async request(lineWith: (id: string) => object): Promise<unknown> {
    if (this.crash) throw this.crash;
    const id = randomUUID();
    const answer = deferred<unknown>();
    this.awaited.set(id, answer);
    writeJsonLine(this.child, lineWith(id));
    return answer.promise.finally(() => this.awaited.delete(id));
  }

  protected abstract receive(value: unknown): void;
}

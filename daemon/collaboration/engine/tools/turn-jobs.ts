import { setTimeout as delay } from "node:timers/promises";
import { Refusal } from "../refusal";

/** Runtimes give up on a tool call that takes much longer. */
const WAIT_MS = 18_000;
const MAX_RUNNING = 3;
const MAX_PER_TURN = 200;

export interface Work<Result> {
  work(signal: AbortSignal): Promise<Result>;
  /** What it has to show while it goes on. */
  soFar?(): Promise<string>;
}

interface Job extends Work<string> {
  /** It ends by adding to the record, which would be lost if the turn ended first. */
  records?: boolean;
}

interface Started extends Job {
  answer: Promise<string>;
  stop: AbortController;
  isRunning: boolean;
}

/** The tool calls of one turn that may take longer than a runtime waits. None outlives the turn. */
export class TurnJobs {
  private readonly started: Started[] = [];
  private isClosed = false;

  constructor(private readonly waitMs = WAIT_MS) {}

  run(job: Job): Promise<string> {
    if (this.isClosed) throw new Refusal("This turn is over.");
    if (this.started.filter(({ isRunning }) => isRunning).length >= MAX_RUNNING) {
      throw new Refusal(
        `${MAX_RUNNING} commands are running. Wait for one, or stop it, with command_wait.`,
      );
    }
    if (!job.records && this.started.length >= MAX_PER_TURN) {
      throw new Refusal("This turn has run too many commands. Finish with what you know.");
    }
    const stop = new AbortController();
    const answer = job.work(stop.signal).finally(() => (started.isRunning = false));
    const started: Started = { ...job, answer, stop, isRunning: true };
    return this.wait(this.started.push(started));
  }

  async wait(id: number, shouldStop = false): Promise<string> {
    const job = this.started[id - 1];
    if (!job) throw new Refusal("This turn started no such command. Use command_run.");
    if (shouldStop) job.stop.abort();
    const answer = await Promise.race([job.answer, delay(this.waitMs, undefined, { ref: false })]);
    if (answer !== undefined) return answer;
    return `Still running. Call command_wait with id ${id}.\n${(await job.soFar?.()) ?? ""}`;
  }

  requireAllRecorded(): void {
    const id = this.started.findIndex(({ records, isRunning }) => records && isRunning) + 1;
    if (id > 0) {
      throw new Refusal(`An earlier call is not recorded yet. Call command_wait with id ${id}.`);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const { stop } of this.started) stop.abort();
    await Promise.allSettled(this.started.map(({ answer }) => answer));
  }
}

import { setTimeout as delay } from "node:timers/promises";
import type { Seat } from "../../../protocol/collaboration";
import { Refusal } from "../../refusal";
import { isDrafting } from "../../state/records";
import { markTouched } from "../code-state";
import { type FinishedRun, runCommand } from "../work/command-runs";
import type { Site } from "../../site";

/** Runtimes give up on a tool call that takes much longer. */
const WAIT_MS = 18_000;
const MAX_RUNNING = 3;
const MAX_PER_TURN = 200;

interface Started {
  finished: Promise<FinishedRun>;
  stop: AbortController;
}

/** The commands that one turn has started. None outlives it. */
export class TurnCommands {
  private readonly started: Started[] = [];
  private running = 0;
  private closed = false;

  constructor(
    private readonly site: Site,
    private readonly seat: Seat,
  ) {}

  /** Returns the command's number in this turn. */
  start(command: string, root: string): number {
    if (this.closed) throw new Refusal("This turn is over.");
    if (this.running >= MAX_RUNNING) {
      throw new Refusal(
        `${MAX_RUNNING} commands are running. Wait for one, or stop it, with command_wait.`,
      );
    }
    if (this.started.length >= MAX_PER_TURN) {
      throw new Refusal("This turn has run too many commands. Finish with what you know.");
    }
    const stop = new AbortController();
    this.running += 1;
    const finished = this.run(command, root, stop.signal).finally(() => {
      this.running -= 1;
      this.site.announceTreeChange(this.seat);
    });
    // Whoever waits for it hears of a failure; if nobody does, there is nobody to tell.
    finished.catch(() => undefined);
    return this.started.push({ finished, stop });
  }

  /** Resolves to nothing if it is still running after a while. */
  async wait(number: number, shouldStop: boolean): Promise<FinishedRun | undefined> {
    const command = this.started[number - 1];
    if (!command) throw new Refusal("This turn started no such command. Use command_run.");
    if (shouldStop) command.stop.abort();
    return Promise.race([command.finished, delay(WAIT_MS, undefined, { ref: false })]);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const { stop } of this.started) stop.abort();
    await Promise.allSettled(this.started.map(({ finished }) => finished));
  }

  private async run(command: string, root: string, signal: AbortSignal): Promise<FinishedRun> {
    const { site, seat } = this;
    await site.change((board) => {
      markTouched(board, seat, isDrafting(board.run.phase) ? "commit" : "undo");
    });
    const { commit } = site.code;
    return runCommand(site, { purpose: "agent", tree: seat, command, commit, root, signal });
  }
}

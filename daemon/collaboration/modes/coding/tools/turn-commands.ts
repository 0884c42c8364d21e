import { setTimeout as delay } from "node:timers/promises";
import type { Finished } from "../../../../repository/environment/shell";
import { Refusal } from "../../../engine/refusal";
import { isDrafting } from "../../../engine/state/records";
import type { TurnInHand } from "../../../engine/tools/tool";
import { markTouched } from "../code-state";
import { candidateToTest } from "../consents";
import type { Workshop } from "../workshop";

/** Runtimes give up on a tool call that takes much longer. */
const WAIT_MS = 18_000;
const MAX_RUNNING = 3;
const MAX_PER_TURN = 200;

interface Started {
  finished: Promise<Finished>;
  stop: AbortController;
}

/** The commands that one turn has started. None outlives it. */
export class TurnCommands {
  private readonly started: Started[] = [];
  private running = 0;

  constructor(
    private readonly workshop: Workshop,
    private readonly turn: TurnInHand,
  ) {}

  /** Returns the command's number in this turn. */
  start(command: string): number {
    const { ended, outlast, seat } = this.turn;
    if (ended.aborted) throw new Refusal("This turn is over.");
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
    const finished = this.run(command, AbortSignal.any([stop.signal, ended])).finally(() => {
      this.running -= 1;
      this.workshop.announceTreeChange(seat);
    });
    // Whoever waits for it hears of a failure; if nobody does, there is nobody to tell.
    outlast(finished.catch(() => undefined));
    return this.started.push({ finished, stop });
  }

  /** Resolves to nothing if it is still running after a while. */
  async wait(number: number, shouldStop: boolean): Promise<Finished | undefined> {
    const command = this.started[number - 1];
    if (!command) throw new Refusal("This turn started no such command. Use command_run.");
    if (shouldStop) command.stop.abort();
    return Promise.race([command.finished, delay(WAIT_MS, undefined, { ref: false })]);
  }

  private async run(command: string, signal: AbortSignal): Promise<Finished> {
    const { workshop } = this;
    const { seat } = this.turn;
    await workshop.change((stored) => {
      markTouched(stored, seat, isDrafting(stored.run.phase) ? "commit" : "undo");
    });
    const tree = (await workshop.workspace()).trees[seat];
    return (await workshop.tester()).runForAgent(
      tree,
      command,
      candidateToTest(workshop.code),
      signal,
    );
  }
}

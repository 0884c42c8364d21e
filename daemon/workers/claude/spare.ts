import { isDeepStrictEqual } from "node:util";
import type { Launch } from "./launch";
import type { ClaudeProcess } from "./process";
import { startupInputs } from "./startup-inputs";

/** Starting one takes a whole core for a moment, which a turn's prompt or answer needs more. */
const START_DELAY_MS = 500;

interface Held {
  launch: Launch;
  inputs: unknown;
  /** Undefined if it would not start. The turn that then starts its own reports why. */
  started: Promise<ClaudeProcess | undefined>;
}

/** One process that has never been prompted, kept so that the next new session need not wait. */
export class Spare {
  /** What the next new session is expected to ask for. */
  wanted: Launch | undefined;
  private held: Held | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly start: (launch: Launch) => Promise<ClaudeProcess>) {}

  /** Soon there is one for `wanted`, in place of any that no longer fits. */
  renewSoon(): void {
    clearTimeout(this.timer);
    if (!this.isClosed) this.timer = setTimeout(() => void this.renew(), START_DELAY_MS).unref();
  }

  /** Gives it away, if it is just what would be started now. */
  async take(launch: Launch): Promise<ClaudeProcess | undefined> {
    const { held } = this;
    if (!held || !fits(held, launch)) return undefined;
    this.held = undefined;
    const claude = await held.started;
    return claude?.alive ? claude : undefined;
  }

  /** Resolves once its process has ended. */
  async drop(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    this.wanted = undefined;
    await stop(held);
  }

  close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    return this.drop();
  }

  private async renew(): Promise<void> {
    const { held, wanted: launch } = this;
    if (!launch || (held && fits(held, launch))) return;
    const inputs = startupInputs(launch.cwd);
    const started = stop(held).then(() => this.start(launch).catch(() => undefined));
    this.held = { launch, inputs, started };
    await started;
  }
}

function fits(held: Held, launch: Launch): boolean {
  return isDeepStrictEqual([held.launch, held.inputs], [launch, startupInputs(launch.cwd)]);
}

async function stop(held: Held | undefined): Promise<void> {
  await (await held?.started)?.stop();
}

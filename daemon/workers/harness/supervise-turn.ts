const INTERRUPT_WAIT_MS = 5000;
const HEARTBEAT_MS = 1000;

interface Controls {
  /** Asks the runtime to end the turn. */
  interrupt(): Promise<void>;
  /** Ends the runtime's process, which must settle the work. */
  stop(): Promise<void>;
  /** A command can be silent for minutes: this is the moment to say that one is running. */
  heartbeat(): void;
}

/** Waits for a runtime's turn. One that does not heed an interruption has its process ended. */
export async function superviseTurn<Result>(
  work: Promise<Result>,
  signal: AbortSignal,
  controls: Controls,
): Promise<Result> {
  let deadline: NodeJS.Timeout | undefined;
  const interrupt = () => {
    deadline = setTimeout(() => void controls.stop(), INTERRUPT_WAIT_MS);
    controls.interrupt().catch(() => undefined);
  };
  const heartbeat = setInterval(() => controls.heartbeat(), HEARTBEAT_MS);
  signal.addEventListener("abort", interrupt);
  try {
    return await work;
  } finally {
    signal.removeEventListener("abort", interrupt);
    clearInterval(heartbeat);
    clearTimeout(deadline);
  }
}

import type { Narrator } from "./narrator";

const INTERRUPT_WAIT_MS = 5000;
const HEARTBEAT_MS = 1000;

interface Controls {
  /** Asks the runtime to end the turn. */
  interrupt(): Promise<void>;
  /** Ends the runtime's process, which must settle the work. */
  stop(): Promise<void>;
  /** A command can be silent for minutes, so while a tool runs the daemon is told that it is busy. */
  translator?: { narrator: Narrator; runningTools: { size: number } };
}

/** Waits for a runtime's turn. One that does not heed an interruption has its process ended. */
export async function superviseTurn<Result>(
  work: Promise<Result>,
  signal: AbortSignal,
  { translator, ...controls }: Controls,
): Promise<Result> {
  let deadline: NodeJS.Timeout | undefined;
  const interrupt = () => {
    deadline = setTimeout(() => void controls.stop(), INTERRUPT_WAIT_MS);
    controls.interrupt().catch(() => undefined);
  };
  const heartbeat = setInterval(() => {
    if (translator?.runningTools.size) translator.narrator.busy();
  }, HEARTBEAT_MS);
  signal.addEventListener("abort", interrupt);
  try {
    return await work;
  } finally {
    signal.removeEventListener("abort", interrupt);
    clearInterval(heartbeat);
    clearTimeout(deadline);
  }
}

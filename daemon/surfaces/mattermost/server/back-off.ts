import { pause } from "../../../host/clock";
import type { Context } from "../context";

const FIRST_DELAY_MS = 200;

/** Doubles up to the cap. The jitter keeps lanes that failed together from returning together. */
export function backOff(
  { clock, settings }: Pick<Context, "clock" | "settings">,
  failures: number,
  signal: AbortSignal,
): Promise<void> {
  const longestMs = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), settings().max_retry_delay_ms);
  return pause(clock, longestMs * (0.5 + Math.random() / 2), signal);
}

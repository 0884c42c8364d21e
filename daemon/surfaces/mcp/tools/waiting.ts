import * as z from "zod";

/** Clients commonly give up on a call after 60 s. */
const MAX_WAIT_SECONDS = 50;

/** How often a wait sends progress. */
export const HEARTBEAT_MS = 5000;

export const waitSeconds = z
  .number()
  .min(0)
  .default(MAX_WAIT_SECONDS)
  .describe(`The longest wait. More than ${MAX_WAIT_SECONDS} counts as ${MAX_WAIT_SECONDS}.`);

export function waitMsOf(seconds: number): number {
  return Math.min(seconds, MAX_WAIT_SECONDS) * 1000;
}

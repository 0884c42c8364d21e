import type { Environment } from "./paths";

// Node is tuned for throughput. The daemon and its workers mostly wait, for months on end.

/** By default, the space for new objects grows to 32 MB and more. */
export const LEAN_NODE_ARGS = ["--max-semi-space-size=1"];

/** Without this, glibc keeps the 15 MB that parsing a bundle needs for a moment. Others ignore it. */
export const LEAN_ENV = { MALLOC_MMAP_THRESHOLD_: "32768" };

/** It has done its work once the process runs, and is not meant for the agents. */
export function forgetLeanEnv(env: Environment): void {
  if (env.MALLOC_MMAP_THRESHOLD_ === LEAN_ENV.MALLOC_MMAP_THRESHOLD_) {
    delete env.MALLOC_MMAP_THRESHOLD_;
  }
}

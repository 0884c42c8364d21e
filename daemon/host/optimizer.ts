import { setFlagsFromString } from "node:v8";

/**
 * Little in the daemon or a worker runs often enough to repay V8's optimizing compiler. It takes
 * 7 MB once it is used, and 20 MB for sql.js. Not on the command line, where a Node that no longer
 * knew a flag would refuse to start.
 */
export function turnOffOptimizer(): void {
  setFlagsFromString("--no-opt --no-wasm-tier-up --no-wasm-dynamic-tiering");
}

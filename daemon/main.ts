import { setFlagsFromString } from "node:v8";

// Little here runs often enough to repay V8's optimizing compiler. It takes 7 MB once it is used,
// and 20 MB for sql.js. Not on the command line, where a Node that no longer knew a flag would
// refuse to start.
setFlagsFromString("--no-opt --no-wasm-tier-up --no-wasm-dynamic-tiering");

// Loaded this way, the modules come after the flags and are parsed one by one, which saves 4 MB.
void import("./app/run-daemon");

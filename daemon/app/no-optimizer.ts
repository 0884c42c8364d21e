import { setFlagsFromString } from "node:v8";

// Little here runs often enough to repay V8's optimizing compiler, which takes 7 MB once it is used.
// Not on the command line, where a Node that no longer knew the flag would refuse to start.
setFlagsFromString("--no-opt");

import { execFileSync } from "node:child_process";

/** Process-level tests run the bundles, so they must match the source. */
export default function setup() {
  execFileSync(process.execPath, ["esbuild.mjs"], { stdio: "inherit" });
}

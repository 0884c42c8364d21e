import { defineConfig } from "vitest/config";

/** Under Vitest, the measurements share the tests' rigs and their clean-up. Start it by run.mjs. */
export default defineConfig({
  test: {
    include: ["test/bench/*.measure.ts"],
    globalSetup: ["test/bench/support/global-setup.mjs"],
    isolate: false,
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 1_800_000,
    hookTimeout: 120_000,
    passWithNoTests: true,
  },
});

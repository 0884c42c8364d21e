import { defineConfig } from "vitest/config";

const realAgents = "test/**/*.real.test.ts";
const ownCommands = ["test/editor/**", "test/live/**", "test/package/**", "**/node_modules/**"];

// Time limits only catch a hang: they are far above what a busy machine needs.
function project(name, include, exclude, timeoutMs) {
  const limits = { testTimeout: timeoutMs, hookTimeout: timeoutMs };
  return { test: { name, include: [include], exclude, ...limits } };
}

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.mjs"],
    maxWorkers: 2,
    projects: [
      project("fast", "test/**/*.test.ts", [realAgents, ...ownCommands], 180_000),
      project("real", realAgents, ownCommands, 240_000),
      project("editor", "test/editor/**/*.test.ts", [], 360_000),
      project("package", "test/package/**/*.test.ts", [], 600_000),
      project("electron", "test/editor/**/*.electron.ts", [], 1_800_000),
      project("live", "test/live/**/*.test.ts", [], 3_600_000),
    ],
  },
});

import { defineConfig } from "vitest/config";

/** CI has no time for these. Others with the same agent programs cover their main paths. */
const longest = [
  "test/bench/smoke.real.test.ts",
  "test/collaboration/modes/*/*.real.test.ts",
  "test/install/clients.real.test.ts",
  "test/routines/ref.real.test.ts",
  "test/surfaces/mcp/inspector.real.test.ts",
  "test/workers/claude/spare.real.test.ts",
];
const onlyInFullRun = process.env.AGENT_BRIDGE_TEST_FULL === "1" ? [] : longest;
const ownCommands = ["test/{editor,live,package}/**", "**/node_modules/**", ...onlyInFullRun];
const realAgents = ["test/**/*.real.test.ts"];
/** They start hundreds of processes, or run hundreds of seeds. */
const slow = [
  "test/agents/watchers.test.ts",
  "test/app/restart.test.ts",
  "test/collaboration/modes/**/*.test.ts",
  "test/repository/{adoption,git,snapshots,testing}/*.test.ts",
  "test/compatibility/surface.test.ts",
  "test/conversations/{cli,reload-soak}.test.ts",
  "test/extension/daemon/supervisor.test.ts",
  "test/routines/ref.test.ts",
  "test/simulation/*.test.ts",
  "test/{install,surfaces/cli,surfaces/mcp}/*.test.ts",
  "test/surfaces/mattermost/{coding,notify,restarts,review,soak,trust}.test.ts",
];
/** Other files share their modules, which saves loading the daemon for each of them. */
const replacingModules = [
  "test/extension/{runs/documents,setup/setup}.test.ts",
  "test/present/surfaces.test.ts",
  "test/store/durability.test.ts",
];
const notFast = [...ownCommands, ...realAgents, ...slow, ...replacingModules];

// Time limits only catch a hang: they are far above what a busy machine needs.
function project(name, timeoutMs, options) {
  const limits = { testTimeout: timeoutMs, hookTimeout: timeoutMs };
  return { test: { name, ...limits, isolate: false, unstubEnvs: true, ...options } };
}

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.mjs"],
    maxWorkers: 3,
    projects: [
      project("fast", 180_000, { include: ["test/**/*.test.ts"], exclude: notFast }),
      project("isolated", 180_000, { include: replacingModules, isolate: true }),
      project("slow", 180_000, { include: slow, exclude: realAgents }),
      project("real", 240_000, { include: realAgents, exclude: ownCommands }),
      project("editor", 360_000, { include: ["test/editor/**/*.test.ts"], isolate: true }),
      project("package", 600_000, { include: ["test/package/**/*.test.ts"] }),
      project("electron", 1_800_000, { include: ["test/editor/**/*.electron.ts"] }),
      project("live", 3_600_000, { include: ["test/live/**/*.test.ts"] }),
    ],
  },
});

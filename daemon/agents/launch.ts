import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { AgentConfig } from "../config/schema";
import { ownRuntime } from "../protocol/kept-program";
import { LEAN_ENV, LEAN_NODE_ARGS } from "../protocol/lean-runtime";
import type { Failure } from "../protocol/turn";
import { WORKER_PROTOCOL_VERSION } from "../protocol/worker";
import { DEMO_AGENTS } from "./agents";
import type { RegistryContext } from "./context";
import { agentEnvironment, withNode } from "./environment";
import { Generation, type GenerationListener } from "./generation";

/** Makes an editor's runtime act as Node. The harness unsets it, so no agent inherits it. */
const AS_NODE = { ELECTRON_RUN_AS_NODE: "1" };

export interface Launch {
  config: AgentConfig;
  number: number;
  /** Run the daemon's own copy of a built-in worker, rather than the installation's. */
  ownBundle: boolean;
}

export function isDemo(name: string): boolean {
  return (DEMO_AGENTS as readonly string[]).includes(name);
}

/** The file of a built-in worker, or undefined for a program of the user's. */
export function bundleIn(folder: string, config: AgentConfig): string | undefined {
  if (isDemo(config.name)) return join(folder, "demo.js");
  return config.runtime === "worker" ? undefined : join(folder, `${config.runtime}.js`);
}

/** Starts and records a worker's process. It is not ready until `initialize` has resolved. */
export async function launch(
  { config, number, ownBundle }: Launch,
  listener: GenerationListener,
  context: RegistryContext,
): Promise<Generation> {
  const { paths, bundles } = context;
  const { name, command, args, model, effort, provider } = config;
  const dataDir = join(paths.stateDir, "agents", name);
  await mkdir(dataDir, { recursive: true, mode: 0o700 });

  const inherited = agentEnvironment(config, context.env, paths.home);
  const PATH = await withNode(inherited.PATH, paths);
  const installed = bundleIn(bundles.installed, config);
  const useInstalled = installed && !ownBundle && existsSync(installed);
  const bundle = useInstalled ? installed : bundleIn(bundles.own, config);

  const family = await context.processes.open(`${name} generation ${number}`);
  const env = { ...inherited, PATH, ...family.env };
  const toRun = bundle
    ? {
        program: ownRuntime(paths),
        args: [...LEAN_NODE_ARGS, bundle],
        cwd: dataDir,
        env: { ...LEAN_ENV, ...env, ...AS_NODE },
      }
    : { program: command, args, cwd: dirname(paths.configFile), env };
  const log = context.log.child({ agent: name, generation: number });
  const settings = {
    protocolVersion: WORKER_PROTOCOL_VERSION,
    agent: name,
    generation: number,
    command,
    args,
    model,
    effort,
    provider,
    dataDir,
    protectedPaths: [paths.stateDir, paths.configFile, paths.envFile],
  };
  try {
    const worker = await context.spawnWorker(toRun, log);
    return new Generation({ settings, worker, family, listener, log, clock: context.clock });
  } catch (error) {
    await family.end();
    throw error;
  }
}

/** Whether the daemon's own copy of the worker might start where the installation's did not. */
export function mayFallBack(
  config: AgentConfig,
  failure: Failure,
  { bundles }: RegistryContext,
): boolean {
  const hasOtherCopy = bundleIn(bundles.own, config) !== bundleIn(bundles.installed, config);
  return hasOtherCopy && (failure.code === "crashed" || failure.code === "internal");
}

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ownRuntime } from "../client/kept-program";
import { SMALL_HEAP } from "../client/standalone-node";
import type { AgentConfig } from "../config/schema";
import type { Failure } from "../protocol/turn";
import { WORKER_PROTOCOL_VERSION } from "../protocol/worker";
import { DEMO_AGENTS } from "./agents";
import type { RegistryContext } from "./context";
import { agentEnvironment, trustVariables, withNode } from "./environment";
import { Generation, type GenerationListener } from "./generation";
import { withoutOthersSecrets } from "./secret-variables";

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

  const offered = agentEnvironment(config, context.env, paths.home);
  const { env: inherited, inheritedSecrets } = await withoutOthersSecrets(config, offered, context);
  const PATH = await withNode(offered.PATH, paths);
  const trust = await trustVariables(inherited, dataDir);
  const toolPaths = (await context.toolPaths?.(offered)) ?? [];
  const installed = bundleIn(bundles.installed, config);
  const useInstalled = installed && !ownBundle && existsSync(installed);
  const bundle = useInstalled ? installed : bundleIn(bundles.own, config);

  const family = await context.processes.open(`${name} generation ${number}`);
  const env = { ...inherited, ...trust, PATH, ...family.env };
  const toRun = bundle
    ? {
        program: ownRuntime(paths),
        args: [SMALL_HEAP, bundle],
        cwd: dataDir,
        env: { ...env, ...AS_NODE },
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
    toolPaths: [...toolPaths, ...Object.values(trust)],
    inheritedSecrets,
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

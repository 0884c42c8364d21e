import { join } from "node:path";
import type { Agents } from "../agents/agents";
import { ProcessLedger } from "../agents/process-ledger";
import { Registry } from "../agents/registry";
import { spawnWorker } from "../agents/worker-process";
import { allowFolder } from "../config/allow-folder";
import { systemClock } from "../host/clock";
import { agentMethods } from "../protocol/agents-api";
import type { Environment } from "../host/paths";
import { serve } from "../client/rpc";
import { findToolchains } from "../repository/sandbox/toolchains";
import type { Area, Host } from "./area";

export interface AgentsArea extends Area {
  agents: Agents;
  processes: ProcessLedger;
}

/** It comes first: no other area may resume work while the last daemon's agents still run. */
export function createAgentsArea(host: Host): AgentsArea {
  const processes = new ProcessLedger(host.store, host.log);
  const bundles = {
    own: join(host.programDir, "dist", "workers"),
    installed: join(host.installationDir, "dist", "workers"),
  };
  const toolPaths = async (env: Environment) =>
    (await findToolchains({ home: host.paths.home, env })).readable;
  const agents = new Registry({
    ...host,
    toolPaths,
    clock: systemClock,
    processes,
    spawnWorker,
    bundles,
  });
  return {
    agents,
    processes,
    recover: () => processes.recover(),
    serve: (connection) =>
      serve(connection, agentMethods, {
        list: () => ({ agents: agents.status() }),
        reload: ({ agent }) => agents.reload(agent),
        allowFolder: async ({ agent, folder }) => {
          allowFolder(host.config, agent, folder);
          return agents.reload(agent);
        },
      }),
    stop: () => agents.dispose(),
  };
}

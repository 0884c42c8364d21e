import type { Agents } from "../agents/agents";
import type { ProcessLedger } from "../agents/process-ledger";
import { serve } from "../client/rpc";
import type { Logger } from "../host/log";
import { examine, type Patient } from "../install/doctor/in-daemon";
import type { MattermostStatus } from "../protocol/mattermost-api";
import { setupMethods } from "../protocol/setup-api";
import { createAgentsArea } from "./agents-area";
import type { Area, Host } from "./area";
import { createCollaborationArea } from "./collaboration-area";
import { createConversationsArea } from "./conversations-area";
import { createMattermostArea } from "./mattermost-area";
import { createOpinionsArea } from "./opinions-area";
import { createRoutinesArea } from "./routines-area";
import { createUpkeepArea } from "./upkeep-area";

export interface Areas {
  /** Each after those that it uses. */
  inOrder: Area[];
  agents: Agents;
  processes: ProcessLedger;
  mattermostStatus(): MattermostStatus | null;
}

/** The one place where the parts of the daemon are created and given to each other. */
export function createAreas(host: Host): Areas {
  const registry = createAgentsArea(host);
  const threads = createConversationsArea(host, registry.agents);
  const collaborations = createCollaborationArea(host, registry);
  const upkeep = createUpkeepArea(host, collaborations.collaborations.cleaner);
  const mattermost = createMattermostArea(host, {
    agents: registry.agents,
    conversations: threads.conversations,
    collaborations: collaborations.collaborations.handlers,
    runs: collaborations.collaborations,
    sandbox: collaborations.sandbox,
    diskUse: upkeep.diskUse,
  });
  const routines = createRoutinesArea(host, {
    agents: registry.agents,
    threads: threads.conversations,
    pairs: collaborations.collaborations,
    mattermost,
  });
  const mattermostStatus = () => mattermost.status();
  const doctor = createDoctorArea(host, {
    agents: registry.agents,
    sandbox: collaborations.sandbox,
    mattermostStatus,
  });
  return {
    inOrder: [
      registry,
      mattermost.replies,
      threads,
      collaborations,
      createOpinionsArea(host, registry.agents),
      routines,
      upkeep,
      mattermost.requests,
      doctor,
    ],
    mattermostStatus,
    agents: registry.agents,
    processes: registry.processes,
  };
}

export async function stopAreas(
  areas: Areas,
  reason: { deliberate: boolean },
  log: Logger,
): Promise<void> {
  for (const area of areas.inOrder.toReversed()) {
    try {
      await area.stop?.(reason);
    } catch (err) {
      log.error({ err }, "A part of the daemon did not stop cleanly");
    }
  }
}

function createDoctorArea(
  host: Host,
  parts: Pick<Patient, "agents" | "sandbox" | "mattermostStatus">,
): Area {
  const patient = { ...host, ...parts, startedAt: Date.now() };
  return {
    serve: (connection) =>
      serve(connection, setupMethods, { doctor: async () => ({ checks: await examine(patient) }) }),
  };
}

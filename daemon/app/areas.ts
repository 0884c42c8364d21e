import type { AgentStatus } from "../protocol/agents-api";
import type { Area, Host } from "./area";

export interface Areas {
  /** Each after those that it uses. */
  inOrder: Area[];
  agentStatus(): AgentStatus[];
}

/** The one place where the parts of the daemon are created and given to each other. */
export function createAreas(host: Host): Areas {
  host.log.debug("Creating the areas");
  return { inOrder: [], agentStatus: () => [] };
}

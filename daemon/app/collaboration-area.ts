import { Sandbox } from "../collaboration/coding/sandbox/sandbox";
import { Collaborations } from "../collaboration/collaborations";
import { systemClock } from "../host/clock";
import { newId } from "../host/ids";
import { codingMethods } from "../protocol/coding-api";
import { collaborationMethods } from "../protocol/collaboration-api";
import { serve } from "../protocol/rpc";
import type { AgentsArea } from "./agents-area";
import type { Area, Host } from "./area";

export function createCollaborationArea(
  host: Host,
  { agents, processes }: AgentsArea,
): Area & { collaborations: Collaborations; sandbox: Sandbox } {
  const sandbox = new Sandbox(processes, { home: host.paths.home, env: host.env });
  const collaborations = new Collaborations({
    ...host,
    agents,
    sandbox,
    clock: systemClock,
    newId,
  });
  return {
    collaborations,
    sandbox,
    recover: () => collaborations.recover(),
    serve(connection) {
      serve(connection, collaborationMethods, collaborations.handlers);
      serve(connection, codingMethods, collaborations.codingHandlers);
    },
    resume: () => collaborations.resumeStopped(),
    drain: () => collaborations.drain(),
    stop: (reason) => collaborations.stop(reason),
  };
}

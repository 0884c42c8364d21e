import { serve } from "../client/rpc";
import { Collaborations } from "../collaboration/collaborations";
import { MODES } from "../collaboration/modes/modes";
import { systemClock } from "../host/clock";
import { newId } from "../host/ids";
import { codingMethods } from "../protocol/coding-api";
import { collaborationMethods } from "../protocol/collaboration-api";
import { Sandbox } from "../repository/sandbox/sandbox";
import type { AgentsArea } from "./agents-area";
import type { Area, Host } from "./area";

export function createCollaborationArea(
  host: Host,
  { agents, processes }: AgentsArea,
): Area & { collaborations: Collaborations; sandbox: Sandbox } {
  const sandbox = new Sandbox(processes, { home: host.paths.home, env: host.env });
  const context = { ...host, modes: MODES, agents, sandbox, clock: systemClock, newId };
  const collaborations = new Collaborations(context);
  const { trials } = collaborations;
  return {
    collaborations,
    sandbox,
    async recover() {
      collaborations.recover();
      await trials.removeLeftovers();
    },
    serve(connection) {
      serve(connection, collaborationMethods, collaborations.handlers);
      const gone = new AbortController();
      connection.onDispose(() => gone.abort());
      serve(connection, codingMethods, {
        ...collaborations.codingHandlers,
        adopt: (request) => collaborations.codingHandlers.adopt(request, gone.signal),
        trial: (request) => trials.run(request, gone.signal),
      });
    },
    resume: () => collaborations.resumeStopped(),
    drain: () => collaborations.drain(),
    stop: (reason) => Promise.all([collaborations.stop(reason), trials.close()]),
  };
}

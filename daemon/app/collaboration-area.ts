import { randomBytes } from "node:crypto";
import type { Agents } from "../agents/agents";
import { Collaborations } from "../collaboration/collaborations";
import { systemClock } from "../host/clock";
import { collaborationMethods } from "../protocol/collaboration-api";
import { serve } from "../protocol/rpc";
import type { Area, Host } from "./area";

export function createCollaborationArea(
  host: Host,
  agents: Agents,
): Area & { collaborations: Collaborations } {
  const newId = () => randomBytes(6).toString("hex");
  const collaborations = new Collaborations({ ...host, agents, clock: systemClock, newId });
  return {
    collaborations,
    recover: () => collaborations.recover(),
    serve: (connection) => serve(connection, collaborationMethods, collaborations.handlers),
    resume: () => collaborations.resumeStopped(),
    stop: (reason) => collaborations.stop(reason),
  };
}

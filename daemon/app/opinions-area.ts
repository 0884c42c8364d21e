import type { Agents } from "../agents/agents";
import { serve } from "../client/rpc";
import { Opinions } from "../collaboration/opinion/opinions";
import { systemClock } from "../host/clock";
import { newId } from "../host/ids";
import { opinionMethods } from "../protocol/opinion-api";
import type { Area, Host } from "./area";

export function createOpinionsArea(host: Host, agents: Agents): Area {
  const opinions = new Opinions({ ...host, agents, clock: systemClock, newId });
  return {
    recover: () => opinions.removeLeftovers(),
    serve: (connection) => serve(connection, opinionMethods, opinions.handlers),
    drain: () => opinions.drain(),
    stop: () => opinions.stop(),
  };
}

import type { Context } from "../context";
import { isNamed } from "../outbound/destinations";
import type { ChannelNames } from "../server/wire";

export function routedAgent(
  { settings, agents }: Context,
  channel: ChannelNames,
): string | undefined {
  const { channels, default_agent } = settings();
  const route = Object.entries(channels).find(([name]) => isNamed(channel, name));
  return route?.[1] ?? default_agent ?? agents.names()[0];
}

export function routingProblem({ settings, agents }: Context): string | undefined {
  const { channels, default_agent } = settings();
  const routed = [default_agent ?? [], Object.values(channels)].flat();
  const unknown = routed.find((name) => !agents.names().includes(name));
  return unknown && `The mattermost section routes to "${unknown}", but there is no such agent.`;
}

import { join } from "node:path";
import { expect } from "vitest";
import type { DaemonClient } from "../../daemon/client/client";
import { methodTables } from "../../daemon/protocol/methods";
import { eventually } from "../support/daemon";
import type { ChatRig } from "../support/mattermost/rig";
import { MountSpace } from "../support/mount-space";

export const RELEASES = join(import.meta.dirname, "releases");
/** A state folder holds absolute paths, so each fixture is made and opened with its home here. */
export const HOME = "/srv";
export const REPOSITORY = `${HOME}/my project`;
export const MANIFEST = "manifest.json";

/** What the release that made a fixture said about it. Later releases read this, so only add to it. */
export interface Manifest {
  runs: Record<"report" | "coding" | "review" | "paused" | "waiting" | "degraded", string>;
  answers: { method: string; params: object; result: object }[];
  rowCounts: Record<string, number>;
}

export function atNeutralHome({ bridge }: ChatRig): Promise<MountSpace> {
  const PATH = bridge.env.PATH.replace(bridge.home, HOME);
  const env = { ...bridge.env, HOME, PATH, AGENT_BRIDGE_STATE: `${HOME}/state` };
  return MountSpace.open(["--bind", bridge.home, HOME], env);
}

export function callByName(client: DaemonClient, name: string, params: object): Promise<any> {
  const methods = Object.values(methodTables).flatMap((table) => Object.values(table));
  const method = methods.find((each) => each.name === name);
  if (!method) throw new Error(`There is no method ${name} any more.`);
  return client.call(method, params);
}

export function runReaches(client: DaemonClient, id: string, status: string) {
  return eventually(async () => {
    expect(await callByName(client, "collaboration/summary", { id })).toMatchObject({ status });
  });
}

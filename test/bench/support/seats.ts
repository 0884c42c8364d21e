import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import type { DaemonClient } from "../../../daemon/client/client";
import { deferred } from "../../../daemon/host/deferred";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { scratchFolder } from "../../support/scratch";
import type { Behaviour } from "../../support/scripted-worker";
import type { PLAYS } from "./plays";

/** Has a scripted worker play any seat that way. It answers at once, in a process of its own. */
export function playing<Name extends keyof typeof PLAYS>(
  name: Name,
  setting: Parameters<(typeof PLAYS)[Name]>[1],
): Behaviour {
  const contents = `import { worker } from "./plays"; export default worker("${name}", ${JSON.stringify(setting)});`;
  const outfile = join(scratchFolder(), "play.mjs");
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, platform: "node", format: "esm" });
  return { module: outfile };
}

/** Gives the run's details once it has completed. No other run may be going on. */
export async function completeRun(client: DaemonClient, request: object) {
  const ending = deferred();
  const subscription = await client.subscribe({}, ({ topic, payload }) => {
    const isStatus = topic === "collaboration" && payload.type === "status";
    if (isStatus && payload.status !== "running") ending.resolve();
  });
  const { id } = await client.call(collaborationMethods.start, request as { goal: string });
  await ending.promise;
  subscription.dispose();
  const run = await client.call(collaborationMethods.get, { id });
  expect(run.status, run.cause?.message).toBe("completed");
  return run;
}

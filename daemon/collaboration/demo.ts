import { join } from "node:path";
import { DEMO_AGENTS } from "../agents/agents";
import { collaborationMethods } from "../protocol/collaboration-api";
import type { ParsedParamsOf } from "../protocol/method";
import { parseParams } from "../protocol/rpc";
import { CODING_DEMO_GOAL, createDemoRepository } from "./coding/demo-repository";
import type { Context } from "./context";
import { createRun } from "./start/create-run";
import { toOrder } from "./start/request";
import type { Boards } from "./state/boards";

/** The made-up question of the demo. The scripted workers in workers/demo/ play it through. */
const REPORT_GOAL =
  "Scripted demo: should our upload client retry failed requests, and if so, how? Use the sample incident notes.";

const INCIDENT_NOTES = `# Upload incident (sample data, made up for the demo)

Of 1,000 failed uploads, 940 succeeded when they were sent again.
During the outage, clients that retried at once tripled the load on the server.
Twelve uploads were stored twice, because the first attempt had in fact arrived.
`;

export async function createDemoRun(
  context: Context,
  boards: Boards,
  options: ParsedParamsOf<typeof collaborationMethods.demo>,
): Promise<string> {
  const pair = { initiator: DEMO_AGENTS[0], peer: DEMO_AGENTS[1] };
  const order = (fields: object) =>
    toOrder(parseParams(collaborationMethods.start, { ...options, ...fields }));
  if (options.mode === "report") {
    const sources = [{ name: "incident-notes.md", bytes: Buffer.from(INCIDENT_NOTES) }];
    return createRun(context, boards, { order: order({ goal: REPORT_GOAL }), pair, sources });
  }
  const repository = await createDemoRepository(
    join(context.paths.stateDir, "demo", context.newId()),
  );
  return createRun(context, boards, {
    order: order({ goal: CODING_DEMO_GOAL, repository }),
    pair,
    sources: [],
  });
}

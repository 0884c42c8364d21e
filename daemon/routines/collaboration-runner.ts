import type { Agents } from "../agents/agents";
import type { Status, Summary } from "../protocol/collaboration";
import type { collaborationMethods } from "../protocol/collaboration-api";
import type { Handlers, ParsedParamsOf } from "../protocol/method";
import type { Outcome, Task } from "../protocol/routine";
import { pairName } from "../protocol/wording";
import type { Runner } from "./context";

const OUTCOMES: Record<Status, Outcome> = {
  running: "running",
  waiting: "waiting",
  paused: "paused",
  completed: "approved",
  degraded: "degraded",
  cancelled: "stopped",
};

type Methods = typeof collaborationMethods;

/** What a run needs from collaborations. */
export interface Pairs {
  /** The agents that would take the seats. Throws a BridgeError if it could not start now. */
  check(request: ParsedParamsOf<Methods["start"]>): Promise<Summary["agents"]>;
  handlers: Pick<Handlers<Methods>, "start" | "summary" | "artifact" | "cancel">;
}

/** Each run is an ordinary collaboration, with its own budget, gate and recovery. */
export function collaborationRunner(
  pairs: Pairs,
  agents: Pick<Agents, "status">,
): Runner<Extract<Task, { kind: "collaboration" }>> {
  const { handlers } = pairs;
  return {
    async check({ kind, ...request }) {
      const pair = await pairs.check(request);
      const initiator = { ...request.initiator, agent: pair.initiator };
      return { ...request, kind, initiator, peer: { ...request.peer, agent: pair.peer } };
    },

    async start({ kind, ...request }, receipt) {
      const run = await handlers.start({ ...request, idempotencyKey: `routine:${receipt.id}` });
      const initiator = agents.status().find(({ name }) => name === run.agents.initiator);
      return { collaboration: run.id, generation: initiator?.generation ?? null };
    },

    async look(_task, receipt) {
      const run = await handlers.summary({ id: receipt.collaboration ?? "" });
      const hasResult = run.status === "completed" || run.status === "degraded";
      const artifact = hasResult ? await handlers.artifact({ id: run.id }) : null;
      return {
        outcome: OUTCOMES[run.status],
        summary: summaryOf(run),
        // A degraded run may have been continued between the two reads.
        result: { collaboration: run, artifact: artifact?.status === run.status ? artifact : null },
      };
    },

    async stop({ collaboration }) {
      if (collaboration) await handlers.cancel({ id: collaboration });
    },
  };
}

function summaryOf(run: Summary): string | null {
  if (run.status === "cancelled") return "It was cancelled, and nothing was approved.";
  if (run.status !== "completed") return run.cause?.message ?? null;
  return `${pairName(run)}${run.scripted ? " (scripted)" : ""} approved version ${run.draftVersion}.`;
}

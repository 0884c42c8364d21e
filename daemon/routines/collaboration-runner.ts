import type { Agents } from "../agents/agents";
import { errorCodeOf } from "../host/errors";
import { describeRun, resultFileOf } from "../present/run";
import type { Status, Summary } from "../protocol/collaboration";
import type { collaborationMethods } from "../protocol/collaboration-api";
import { invalidInput, option, wording } from "../protocol/errors";
import type { Handlers, ParsedParamsOf } from "../protocol/method";
import { type Outcome, ROUTINE_KEY_PREFIX, type Task } from "../protocol/routine";
import type { Runner } from "./context";
import { firstMark, markAfter, type OpenHistory, sinceMark } from "./review-mark";

const OUTCOMES: Record<Status, Outcome> = {
  running: "running",
  waiting: "waiting",
  paused: "paused",
  completed: "approved",
  degraded: "degraded",
  cancelled: "stopped",
};

type Methods = typeof collaborationMethods;
type StartParams = ParsedParamsOf<Methods["start"]>;

/** What a run needs from collaborations. */
export interface Pairs {
  /** The agents that would take the seats. Throws a BridgeError if it could not start now. */
  check(request: StartParams): Promise<Summary["agents"]>;
  handlers: Pick<Handlers<Methods>, "start" | "get" | "artifact" | "cancel">;
}

/** Each run is an ordinary collaboration, with its own budget, gate and recovery. */
export function collaborationRunner(
  pairs: Pairs,
  agents: Pick<Agents, "status" | "check">,
  openHistory: OpenHistory,
): Runner<Extract<Task, { kind: "collaboration" }>> {
  const { handlers } = pairs;

  async function requireConfinedWithFiles(request: StartParams, pair: string[]): Promise<void> {
    const { web, sources, repository, from } = request;
    if (web || (sources.length === 0 && (repository ?? from) === undefined)) return;
    for (const agent of pair) {
      if ((await agents.check(agent)).capabilities.confined) continue;
      throw invalidInput(
        wording`${agent} cannot be kept from the web, and this routine would give it your files with nobody watching. To accept that, add ${option("web")}. Or choose another agent.`,
      );
    }
  }

  return {
    async check({ kind, ...request }) {
      const pair = await pairs.check(request);
      await requireConfinedWithFiles(request, Object.values(pair));
      const initiator = { ...request.initiator, agent: pair.initiator };
      return { ...request, kind, initiator, peer: { ...request.peer, agent: pair.peer } };
    },

    firstMark: (task, now) => firstMark(openHistory, task, now),

    async start(task, receipt, { reviewed }) {
      const { kind, ...request } = task;
      const pair = [request.initiator, request.peer].flatMap(({ agent }) => agent ?? []);
      await requireConfinedWithFiles(request, pair);
      // Unattended, the user's files and the web go together only if the user chose that.
      const web = request.web ?? (request.sources.length > 0 ? false : undefined);
      const idempotencyKey = ROUTINE_KEY_PREFIX + receipt.id;
      let run;
      try {
        run = await handlers.start({
          ...request,
          ...(await sinceMark(openHistory, task, reviewed)),
          web,
          idempotencyKey,
        });
      } catch (error) {
        if (errorCodeOf(error) === "nothing_to_review") return undefined;
        throw error;
      }
      // The same content gives the same review, which has been reported.
      if (run.id === reviewed?.run) return undefined;
      const initiator = agents.status().find(({ name }) => name === run.agents.initiator);
      return { collaboration: run.id, generation: initiator?.generation ?? null };
    },

    async look(_task, receipt) {
      const run = await handlers.get({ id: receipt.collaboration ?? "" });
      const artifact = resultFileOf(run) ? await handlers.artifact({ id: run.id }) : null;
      return {
        outcome: run.resumeAt === null ? OUTCOMES[run.status] : "held",
        reviewed: run.status === "completed" ? markAfter(run) : undefined,
        summary: run.status === "running" ? null : summaryOf(run),
        // A degraded run may have been continued between the two reads.
        result: { collaboration: run, artifact: artifact?.status === run.status ? artifact : null },
      };
    },

    async stop({ collaboration }) {
      if (collaboration) await handlers.cancel({ id: collaboration });
    },
  };
}

export function summaryOf(run: Summary): string {
  const { headline, blocker, notes } = describeRun(run);
  return [blocker ?? `${headline}.`, ...notes].join(" ");
}

import type { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import type { ResultOf } from "../../../protocol/method";
import { type Context, exportDir } from "../context";
import { loadSources } from "../source/load";
import { reloadSources } from "../sources";
import type { RunStore } from "../state/run-store";
import { budgetOf, checkRun, createRun, type NewRun } from "./create-run";
import { inheritRequest } from "./follow-up";
import { choosePair, type StartRequest, toOrder } from "./request";

/** Turns requests into stored runs: one run for each idempotency key. */
export class Starter {
  private readonly startsByKey = new Map<string, Promise<string>>();

  constructor(
    private readonly context: Context,
    private readonly runStore: RunStore,
  ) {}

  /** Resolves to the run's id. */
  async start(request: StartRequest): Promise<string> {
    const key = request.idempotencyKey;
    if (key === undefined) return this.create(request);

    await this.startsByKey.get(key);
    const earlier = this.runStore.findByKey(key);
    if (earlier && earlier.goal !== (request.goal ?? earlier.goal)) {
      throw new BridgeError(
        "conflict",
        `That idempotency key started ${earlier.id}, which has another goal. Use a new key.`,
      );
    }
    if (earlier) return earlier.id;

    const starting = this.startsByKey.get(key) ?? this.create(request);
    this.startsByKey.set(key, starting);
    return starting.finally(() => this.startsByKey.delete(key));
  }

  async check(request: StartRequest): Promise<ResultOf<typeof collaborationMethods.check>> {
    const plan = await this.plan(request);
    const { code, snapshot } = await checkRun(this.context, plan);
    return {
      agents: plan.pair,
      depth: plan.order.depth,
      budget: budgetOf(this.context, plan.order),
      hasUncommitted: Boolean((code ?? snapshot)?.uncommittedOn),
      changedFiles: snapshot?.files.length ?? 0,
    };
  }

  async pairOf(request: StartRequest) {
    return (await this.plan(request)).pair;
  }

  private async create(request: StartRequest): Promise<string> {
    return createRun(this.context, this.runStore, await this.plan(request));
  }

  private async plan(given: StartRequest): Promise<NewRun> {
    const { context, runStore } = this;
    // A caller inside the daemon may spell out an option that it leaves open, which JSON cannot.
    const request = JSON.parse(JSON.stringify(given)) as StartRequest;
    const earlier =
      request.from === undefined
        ? undefined
        : await runStore.view(request.from, ({ state }) => state);
    const order = toOrder(context.modes, earlier ? inheritRequest(request, earlier) : request);
    const pair = choosePair(order, context.agents.names());
    const inherited =
      earlier && reloadSources(exportDir(context, earlier.run.id), earlier.run.sources);
    const sources = await loadSources(context, order.sources, inherited);
    return { order, pair, earlier, lineage: earlier && runStore.lineageOf(earlier), sources };
  }
}

import { Registry } from "../../daemon/agents/registry";
import { AGENTS, type Services } from "./services";
import { type HeardTurn, Worker } from "./worker";
import type { World } from "./world";

/** The real registry over simulated workers, and the oracle of the handover. */
export class Fleet {
  /** Every turn whose prompt reached a runtime, in order. */
  readonly heard: HeardTurn[] = [];
  private registry: Registry;
  /** Those that have a process, or a runtime that outlives it. */
  private readonly workers = new Set<Worker>();
  private readonly writers = new Map<string, Worker>();
  private readonly reloadedTo = new Map<string, number>();

  constructor(
    private readonly world: World,
    /** The model: it makes its tool calls, and returns its last words. */
    readonly play: (turn: HeardTurn) => Promise<string>,
  ) {}

  /** The last daemon's workers ended with it. */
  boot(services: Services): Registry {
    for (const record of [this.workers, this.writers, this.reloadedTo]) record.clear();
    this.registry = new Registry({
      ...services,
      bundles: { own: "/simulated/workers", installed: "/simulated/workers" },
      processes: { open: async () => this.newFamily() },
      spawnWorker: async ({ env }) => env.worker,
    } as any);
    return this.registry;
  }

  reload(agent = this.world.random.pick(AGENTS)): void {
    this.world.request(
      `reload ${agent}`,
      () => this.registry.reload(agent),
      ({ generation }) => {
        this.world.count("reloads");
        this.reloadedTo.set(agent, generation);
      },
    );
  }

  /** What a user does about an agent that the daemon has given up on. */
  reloadFailed(): void {
    for (const { name, health } of this.registry.status()) {
      if (health === "failed") this.reload(name);
    }
  }

  /** No turn is in flight, and nothing but each agent's newest generation runs. */
  get isSettled(): boolean {
    const agents = [...this.workers].map(({ agent }) => agent);
    const isIdle = this.registry.status().every(({ turnsInFlight }) => turnsInFlight === 0);
    return isIdle && new Set(agents).size === agents.length;
  }

  checkIsNewest({ agent, generation, name }: Worker): void {
    const newest = this.reloadedTo.get(agent) ?? 0;
    this.world.check(generation >= newest, `${name} got a turn after the reload to ${newest}.`);
  }

  openSession(key: string, worker: Worker): void {
    const writer = this.writers.get(key) ?? worker;
    this.world.check(writer === worker, `${key} has two writers: ${writer.name}, ${worker.name}.`);
    this.writers.set(key, worker);
  }

  closeSession(key: string, worker: Worker): void {
    if (this.writers.get(key) === worker) this.writers.delete(key);
  }

  /** A dead worker's runtime holds its sessions until the whole family has been ended. */
  private newFamily() {
    const worker = new Worker(this.world, this);
    this.workers.add(worker);
    const end = async () => {
      await this.world.pause(this.world.random.below(1500));
      for (const key of this.writers.keys()) this.closeSession(key, worker);
      this.workers.delete(worker);
    };
    return { env: { worker }, add: async () => {}, end };
  }
}

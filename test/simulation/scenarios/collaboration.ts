import { Collaborations } from "../../../daemon/collaboration/collaborations";
import { MODES } from "../../../daemon/collaboration/modes/modes";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { parseParams } from "../../../daemon/client/rpc";
import type { Disk } from "../disk";
import { Fleet } from "../fleet";
import { AGENTS, type Services } from "../services";
import type { Scenario } from "../simulate";
import type { World } from "../world";
import { checkApproved, checkApprovedInTurn, checkSealed } from "./gate-oracle";
import { playSeat } from "./seat";

/** One report, from its start to its end, with a user who meddles. */
export class CollaborationScenario implements Scenario {
  readonly stormMs = 50_000;
  private readonly fleet: Fleet;
  private readonly startParams: any;
  private service: Collaborations;
  private id: string | undefined;
  private dir = "";
  private readonly guidanceSent: string[] = [];
  private readonly acknowledged = new Set<string>();
  private wasCancelled = false;
  private finalStatus: string | undefined;

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
  ) {
    this.fleet = new Fleet(world, (turn) => {
      checkSealed(world, this.fleet.heard, turn);
      return playSeat(world, turn);
    });
    this.startParams = {
      goal: "What colour is the sky?",
      depth: world.random.pick(["quick", "standard", "thorough"]),
      initiator: { agent: AGENTS[0] },
      peer: { agent: world.random.pick(AGENTS) },
      budget: { turns: world.random.pick([7, 40, 40]) },
      idempotencyKey: "start",
    };
  }

  boot(services: Services): void {
    this.service = new Collaborations({
      ...services,
      modes: MODES,
      agents: this.fleet.boot(services),
    } as any);
    this.service.recover();
  }

  act(): void {
    const { world } = this;
    if (!this.id || world.fault("start is repeated", 0.02)) return this.start();
    const run = this.run();
    if (this.finalStatus) world.isStormy = false;
    // The gate is at stake in a review, so that is when the user is busiest.
    const zeal = run.phase === "review" ? 3 : 1;
    if (world.fault("guidance", 0.03 * zeal)) this.say(world.token("guidance"));
    if (this.guidanceSent.length > 0 && world.fault("guidance is repeated", 0.04)) {
      this.say(world.random.pick(this.guidanceSent));
    }
    if (world.fault("decision", 0.06 * zeal)) this.decide(world.random.pick(["F1", "F2", "D1"]));
    if (world.fault("pause", 0.03 * zeal)) this.call("pause");
    if (world.fault("cancel", 0.002)) {
      this.wasCancelled = true;
      this.call("cancel");
    }
    if (world.fault("reload", 0.06)) this.fleet.reload();
    if (world.random.chance(0.5)) this.help(run);
  }

  check(isNewlySaved: boolean): void {
    const { world, fleet } = this;
    const final = world.files.get(`${this.dir}/final.md`);
    const check = this.startParams.depth === "thorough" ? checkApproved : checkApprovedInTurn;
    if (final !== undefined) check(world, fleet.heard, final, [...this.acknowledged]);
    if (!isNewlySaved || !this.id) return;

    const { status, budget, spent } = this.run();
    world.check(final === undefined || status === "completed", `A ${status} run has a final.md.`);
    world.check(status !== "cancelled" || this.wasCancelled, "Nobody cancelled the run.");
    world.check(status === (this.finalStatus ?? status), `A ${this.finalStatus} run is ${status}.`);
    if (status === "completed" || status === "cancelled") this.finalStatus = status;
    world.check(fleet.heard.length <= JSON.parse(spent).turns, "A turn was not charged.");
    world.check(fleet.heard.length <= JSON.parse(budget).turns, "The turns exceed the budget.");

    for (const { id, raised_by, closed_by } of this.items("closed_by IS NOT NULL")) {
      world.check([raised_by, "user"].includes(closed_by), `The ${closed_by} closed ${id}.`);
    }
    const stored = this.disk.query("SELECT text FROM messages WHERE author = 'user'");
    for (const text of this.guidanceSent) {
      const copies = stored.filter((message) => message.text === text).length;
      const isRight = copies === 1 || (copies === 0 && !this.acknowledged.has(text));
      world.check(isRight, `${text} is stored ${copies} times.`);
    }
  }

  settle(): string | undefined {
    this.fleet.reloadFailed();
    if (!this.id) {
      this.start();
      return "the start";
    }
    const run = this.run();
    for (const { id } of this.items("status = 'open' AND kind = 'disagreement'")) this.decide(id);
    this.help(run);
    if (!this.finalStatus) return `the ${run.status} run (${run.cause})`;
    if (this.disk.query("SELECT 1 FROM collaboration_turns WHERE outcome IS NULL").length > 0) {
      return "a turn";
    }
    if (run.status === "completed" && !this.world.files.has(`${this.dir}/final.md`))
      return "final.md";
    if (!this.fleet.isSettled) return "a worker";
    this.world.count(`${this.startParams.depth} runs ${run.status}`);
  }

  /** Only what the daemon asks for: a run that says it goes on by itself is left to do so. */
  private help({ status, resume_at }): void {
    if (status === "waiting") {
      for (const { id } of this.items("status = 'open' AND kind = 'question'")) this.decide(id);
    } else if (resume_at !== null) {
      this.world.sleep(Math.max(0, resume_at - this.world.wallTime));
    } else if (status === "paused" || status === "degraded") {
      this.call("continue");
    }
  }

  private start(): void {
    this.call("start", this.startParams, ({ id, dir }) => {
      this.world.check(id === (this.id ?? id), "One key started two runs.");
      Object.assign(this, { id, dir });
    });
  }

  private say(text: string): void {
    if (!this.guidanceSent.includes(text)) this.guidanceSent.push(text);
    this.call("say", { text, idempotencyKey: text }, () => this.acknowledged.add(text));
  }

  private decide(item: string): void {
    const text = this.world.token("decision");
    this.call("decide", { item, text }, () => this.acknowledged.add(text));
  }

  private call(name: string, params: object = {}, onAnswer?: (answer: any) => void): void {
    const whole = name === "start" ? params : { id: this.id, ...params };
    const send = () => this.service.handlers[name](parseParams(collaborationMethods[name], whole));
    this.world.request(`${name} ${params["text"] ?? ""}`, send, onAnswer);
  }

  private run() {
    const columns = "status, phase, cause, resume_at, budget, spent";
    const runs = this.disk.query(`SELECT ${columns} FROM collaborations`);
    this.world.check(runs.length === 1, `One acknowledged start left ${runs.length} runs.`);
    return runs[0];
  }

  private items(condition: string) {
    return this.disk.query(`SELECT id, raised_by, closed_by FROM ledger WHERE ${condition}`);
  }
}

import { setImmediate } from "node:timers/promises";
import { Disk } from "./disk";
import { enterWorld } from "./host";
import { CollaborationScenario } from "./scenarios/collaboration";
import { ConversationScenario } from "./scenarios/conversations";
import { OutboxScenario } from "./scenarios/outbox";
import { createServices, type Services } from "./services";
import { World } from "./world";

const CALM_LIMIT_MS = 5 * 60_000;
const CALM_LOOK_MS = 2000;

export interface Scenario {
  /** The longest time for which faults go on. */
  stormMs: number;
  /** Starts the daemon's parts, as after a crash. */
  boot(services: Services): void;
  /** The user does something, during the faults. */
  act(): void;
  /** After every step. `isNewlySaved`: the database has changed, and all of it is on disk. */
  check(isNewlySaved: boolean): void;
  /** Once faults have stopped: does what only a user can, and names what is unfinished, if any. */
  settle(): string | undefined;
}

const SCENARIOS = {
  collaboration: CollaborationScenario,
  conversations: ConversationScenario,
  outbox: OutboxScenario,
};

export function scenarioOf(seed: number): string {
  const names = Object.keys(SCENARIOS);
  return names[seed % names.length];
}

/** Runs one seed until all work has settled or an invariant is broken. */
export async function simulate(seed: number): Promise<World> {
  const world = new World(seed);
  const leaveWorld = enterWorld(world);
  const disk = new Disk(world);
  const scenario: Scenario = new SCENARIOS[scenarioOf(seed)](world, disk);
  const onRejection = (error: any) => {
    if (world.life.alive) world.fail(`Unhandled: ${error?.stack}`);
  };
  process.on("unhandledRejection", onRejection);

  const boot = () => {
    world.note("daemon starts");
    disk.recover();
    world.life = { alive: true };
    scenario.boot(createServices(world, disk));
  };
  world.onCrash = () => world.after(100 + world.random.below(1500), boot);
  world.after(0, boot);

  let isSettled = false;
  const stormMs = scenario.stormMs * (0.3 + 0.7 * world.random.fraction());
  const storm = () => {
    world.disturbClock();
    world.mayCrash("between commits", 0.02);
    scenario.act();
    world.isStormy &&= world.awakeMs < stormMs;
    world.after(world.random.pick([0, 10, 100, 500, 1000, 2000]), world.isStormy ? storm : calm);
    if (!world.isStormy) world.note("faults stop");
  };
  const calm = () => {
    const unfinished = disk.isSaved ? scenario.settle() : "the daemon";
    isSettled = unfinished === undefined;
    const isLate = world.awakeMs > stormMs + CALM_LIMIT_MS;
    world.check(isSettled || !isLate, `Long after the last fault, ${unfinished} has not settled.`);
    world.after(CALM_LOOK_MS, calm);
  };
  world.after(0, storm);

  let checkedVersion = -1;
  while (!isSettled && !world.violation) {
    try {
      world.step();
      // Nothing waits for the real world, so after this every promise that can settle has.
      await setImmediate();
      const isNewlySaved = disk.isSaved && disk.version !== checkedVersion;
      if (isNewlySaved) checkedVersion = disk.version;
      scenario.check(isNewlySaved);
    } catch (error) {
      world.fail(`Thrown: ${error.stack}`);
    }
  }
  world.life.alive = false;
  await setImmediate();
  process.off("unhandledRejection", onRejection);
  disk.close();
  leaveWorld();
  return world;
}

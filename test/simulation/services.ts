import { agentSectionSchema, configFileSchema } from "../../daemon/config/schema";
import { resolvePaths } from "../../daemon/host/paths";
import { EventLog } from "../../daemon/store/event-log";
import { SqliteStore } from "../../daemon/store/sqlite-store";
import type { Disk } from "./disk";
import type { World } from "./world";

export const AGENTS = ["one", "two"];

const env = { HOME: "/simulated", PATH: "/simulated/bin" };
const paths = resolvePaths(env, "linux");
const config = {
  ...configFileSchema.parse({
    // Short, so that a seed reaches them.
    sessions: { inactivity_timeout_ms: 8000, drain_timeout_ms: 5000, idle_timeout_ms: 6000 },
    mattermost: { url: "http://simulated.invalid", max_retry_delay_ms: 4000 },
  }),
  agents: AGENTS.map((name) => ({
    ...agentSectionSchema.parse({ hot_reload: false }),
    ...{ name, runtime: "worker", command: name, workdir: `/simulated/work/${name}` },
  })),
};

/** What one daemon process is given. An error in its log fails the seed. */
export function createServices(world: World, disk: Disk) {
  const { life } = world;
  const store = new SqliteStore(disk);
  const clock = {
    now: () => world.wallTime,
    awakeMs: () => world.awakeMs,
    after: (delayMs: number, run: () => void) => world.after(delayMs, () => life.alive && run()),
  };
  const log = {
    child: () => log,
    debug() {},
    info() {},
    warn: (fields, message = fields) => world.note(`daemon warns: ${message}`),
    error(fields, message = fields) {
      if (life.alive) world.fail(`The daemon logged "${message}": ${fields.err?.stack}`);
    },
  };
  return {
    ...{ store, clock, log, env, paths },
    events: new EventLog(store, clock.now),
    config: { path: paths.configFile, current: () => config, reload: () => config },
    newId: () => world.random.bytes(6).toString("hex"),
  };
}

export type Services = ReturnType<typeof createServices>;

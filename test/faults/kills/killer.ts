import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { descendsFrom, listProcesses } from "../../../daemon/agents/process-table";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import {
  isRunning,
  type KnownProcess,
  processIdentity,
} from "../../../daemon/host/process-identity";
import { textOf } from "../../../daemon/host/read";
import type { Random } from "../../simulation/random";
import { eventually, type TestBridge } from "../../support/daemon";
import { processesOf } from "../../support/processes";
import type { Witness } from "./model";
import type { User } from "./user";

const LONGEST_PAUSE_MS = 2000;
const LONGEST_START_MS = 600;
const POLL_MS = 250;
/**
 * Killed just after it forks, bubblewrap leaves a child that waits for ever, and Codex waits for
 * that. Only the inactivity limit ends such a turn, and here a hang must mean a fault of ours.
 */
const CODEX_SANDBOX = /^\S*(bwrap|codex-linux-sandbox) /;

type Role = "worker" | "agent" | "other";
type Descendant = KnownProcess & { role: Role };

function commandOf(pid: number): string {
  return textOf(`/proc/${pid}/cmdline`).replaceAll("\0", " ");
}

/** Kills the test's own daemon, or a process that descends from it, and starts the daemon again. */
export class Killer {
  /** What each kill hit. */
  readonly kills: string[] = [];
  /** The phases that the runs were in, at each kill. */
  readonly phases: string[] = [];
  private readonly runsHitInGate = new Set<string>();

  constructor(
    private readonly bridge: TestBridge,
    private readonly user: User,
    private readonly witness: Witness,
    private readonly random: Random,
    private readonly whileDaemonIsDown: () => Promise<unknown>,
  ) {}

  async run(count: number): Promise<void> {
    // In turn, so that even a short run has each.
    const victims = ["agent", "worker", "daemon"] as const;
    for (let round = 0; this.kills.length < count; round++) {
      const victim = victims[round % victims.length];
      const isLastChance = this.kills.length === count - 1 && this.runsHitInGate.size === 0;
      // All are drawn in every round, so that timing does not shift the seed's later choices.
      const [turns, pauseMs] = [
        this.random.pick([0, 0, 1, 2]),
        this.random.below(LONGEST_PAUSE_MS),
      ];
      const [choice, killsStart] = [this.random.fraction(), this.random.chance(0.2)];

      const isInGate = await this.awaitMoment(isLastChance ? Infinity : turns, pauseMs);
      this.phases.push(...this.user.phases.values());
      if (isInGate) {
        await this.killDaemon("daemon, in the gate's tests");
      } else if (victim === "daemon") {
        const hasRoom = this.kills.length < count - 2;
        await this.killDaemon(
          "daemon",
          killsStart && hasRoom ? choice * LONGEST_START_MS : undefined,
        );
      } else {
        await this.killOne(victim, choice);
      }
    }
  }

  /**
   * Waits for some turns and then a pause, so that the runs reach every phase on a slow machine too.
   * Chance would seldom hit a gate's tests, so each coding run's first ends the wait, with true.
   */
  private async awaitMoment(turns: number, pauseMs: number): Promise<boolean> {
    const wanted = this.witness.seatTurns + turns;
    let deadline = Infinity;
    do {
      if (deadline === Infinity && this.witness.seatTurns >= wanted) {
        deadline = performance.now() + pauseMs;
      }
      await delay(Math.min(POLL_MS, Math.max(0, deadline - performance.now())));
      const id = this.user.coding;
      if (!id || this.runsHitInGate.has(id)) continue;
      const { code } = await this.user.call(collaborationMethods.get, { id });
      if (code?.runs.some(({ purpose, outcome }) => purpose === "gate" && outcome === "running")) {
        this.runsHitInGate.add(id);
        return true;
      }
    } while (performance.now() < deadline);
    return false;
  }

  private async killOne(role: Role, choice: number): Promise<void> {
    await eventually(async () => {
      const descendants = await this.descendants();
      const candidates = descendants.filter(
        (each) => each.role === role && !CODEX_SANDBOX.test(commandOf(each.pid)),
      );
      const victim = candidates[Math.floor(choice * candidates.length)];
      expect(victim && isRunning(victim), `a running ${role}`).toBe(true);
      process.kill(victim.pid, "SIGKILL");
    });
    this.kills.push(role);
  }

  private async killDaemon(label: string, againAfterMs?: number): Promise<void> {
    const orphans = await this.descendants();
    await this.bridge.kill();
    this.kills.push(label);
    await this.whileDaemonIsDown();

    if (againAfterMs !== undefined) {
      const starting = this.bridge.cli(["start"]);
      await eventually(() => expect(this.bridge.daemonPid()).toBeDefined());
      await delay(againAfterMs);
      await this.bridge.kill();
      this.kills.push("daemon, as it starts");
      await starting;
    }
    await this.bridge.json(["start"]);
    const writers = orphans.filter(({ role }) => role !== "other");
    expect(writers.filter(isRunning), "workers and agents of the last daemon").toEqual([]);
    await eventually(() => expect(orphans.filter(isRunning), "its commands").toEqual([]));
  }

  private async descendants(): Promise<Descendant[]> {
    const daemon = this.bridge.daemonPid();
    if (!daemon) throw new Error("The daemon ended by itself.");
    const rows = await listProcesses();
    const workers = processesOf(this.bridge.home)
      .filter(({ command }) => command.includes("/dist/workers/"))
      .filter(({ pid }) => rows.some((row) => row.pid === pid && row.parent === daemon))
      .map(({ pid }) => pid);
    const roleOf = (pid: number): Role => {
      if (workers.includes(pid)) return "worker";
      return workers.some((worker) => descendsFrom(rows, pid, worker)) ? "agent" : "other";
    };
    return rows
      .filter(({ pid }) => descendsFrom(rows, pid, daemon))
      .flatMap(({ pid }) => {
        const identity = processIdentity(pid);
        return identity ? { pid, identity, role: roleOf(pid) } : [];
      });
  }
}

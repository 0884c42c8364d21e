import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { TestBridge } from "../../support/daemon";
import { processesOf } from "../../support/processes";
import { sum } from "./figures";
import { sized } from "./run";

const REST_MS = sized({ full: 600, small: 600, smoke: 0 });
const CALM_WINDOW_MS = 40;
const CALM_CPU_MS = 4;
const CALM_PATIENCE_MS = sized({ full: 3000, small: 3000, smoke: 0 });

/** Empty once the process has ended. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

function listProc(path: string): string[] {
  try {
    return readdirSync(`/proc/${path}`);
  } catch {
    return [];
  }
}

function bytesIn(file: string, field: string, pids: number[]): number {
  const pattern = new RegExp(`^${field}:\\s+(\\d+) kB`, "m");
  return sum(pids.map((pid) => Number(pattern.exec(readProc(`${pid}/${file}`))?.[1] ?? 0) * 1024));
}

/** A page that several of them share, such as Node's own code, counts once for each. */
export const rss = (...pids: number[]) => bytesIn("status", "VmRSS", pids);
/** The sum of each one's highest RSS so far. */
export const peakRss = (...pids: number[]) => bytesIn("status", "VmHWM", pids);
/** A shared page is divided among all that map it, the benchmark's own processes included. */
export const pss = (...pids: number[]) => bytesIn("smaps_rollup", "Pss", pids);

export function openFiles(...pids: number[]): number {
  return sum(pids.map((pid) => listProc(`${pid}/fd`).length));
}

/** Of the threads that they have now. */
export function cpuMs(...pids: number[]): number {
  const threads = pids.flatMap((pid) => listProc(`${pid}/task`).map((id) => `${pid}/task/${id}`));
  return sum(threads.map((thread) => parseInt(readProc(`${thread}/schedstat`)) / 1e6 || 0));
}

/** Also of its threads that have ended, in steps of 10 ms. */
export function totalCpuMs(pid: number): number {
  const [user, system] = readProc(`${pid}/stat`).split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

/** The daemon and its workers, and apart from them the agents' own programs. */
export function processesIn(bridge: TestBridge) {
  const daemon = bridge.daemonPid()!;
  const others = processesOf(bridge.home)
    .map(({ pid }) => pid)
    .filter((pid) => pid !== daemon);
  const isWorker = (pid: number) => readProc(`${pid}/status`).includes(`\nPPid:\t${daemon}\n`);
  return {
    daemon,
    workers: others.filter(isWorker),
    agents: others.filter((pid) => !isWorker(pid)),
  };
}

/** Waits until nothing in that home is busy, so that no sample pays for the one before it. */
export async function calm(bridge: TestBridge): Promise<void> {
  const deadline = performance.now() + CALM_PATIENCE_MS;
  while (performance.now() < deadline) {
    const pids = processesOf(bridge.home).map(({ pid }) => pid);
    const before = cpuMs(...pids);
    await delay(CALM_WINDOW_MS);
    if (Math.abs(cpuMs(...pids) - before) < CALM_CPU_MS) return;
  }
}

/** The same, once what a turn sets off later, such as the start of a spare process, has begun. */
export async function rest(bridge: TestBridge): Promise<void> {
  await delay(REST_MS);
  await calm(bridge);
}

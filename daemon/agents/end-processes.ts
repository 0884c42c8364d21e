import { setTimeout as delay } from "node:timers/promises";
import { isRunning, type KnownProcess, processIdentity } from "../host/process-identity";
import { listProcesses, type ProcessRow, withVariable } from "./process-table";

const POLL_MS = 25;
/** SIGTERM first, because the runtimes then save their sessions and end their own tools. */
const STAGES = [
  { signal: "SIGTERM", waitMs: 2000 },
  { signal: "SIGKILL", waitMs: 1000 },
  { signal: "SIGKILL", waitMs: 5000 },
] as const;

/** What shows that a process is ours. */
export interface Proof {
  /** Each leads a process group. */
  leaders: KnownProcess[];
  /** `NAME=value`, inherited even by a process that leaves its group and loses its parent. */
  marker: string;
  /** No process that began before this can carry the marker, so none is looked at. */
  startOrder: number;
}

/** Ends every process that the proof covers, and waits. Returns the pids that would not end. */
export async function endProcesses(proof: Proof): Promise<number[]> {
  let ours = await findOurs(proof, proof.leaders);
  for (const { signal, waitMs } of STAGES) {
    if (ours.length === 0) break;
    for (const target of ours) send(target, signal);
    const deadline = performance.now() + waitMs;
    while (ours.some(isRunning) && performance.now() < deadline) await delay(POLL_MS);
    // Looks again, because they may have started others meanwhile.
    ours = await findOurs(proof, ours);
  }
  return ours.map(({ pid }) => pid);
}

async function findOurs(proof: Proof, known: KnownProcess[]): Promise<KnownProcess[]> {
  // This daemon carries the marker too, if an agent of the last one started it.
  const rows = (await listProcesses()).filter(({ pid }) => pid !== process.pid);
  const recent = rows.filter((row) => row.startOrder >= proof.startOrder);
  const marked = await withVariable(recent, proof.marker);
  const knownPids = known.filter(isRunning).map(({ pid }) => pid);

  // A Set visits what is added while it is walked.
  const ours = new Set([...marked, ...rows.filter(({ pid }) => knownPids.includes(pid))]);
  for (const row of ours) {
    const ownsGroup = row.group === row.pid || proof.leaders.some(({ pid }) => pid === row.group);
    const follows = (other: ProcessRow) =>
      other.parent === row.pid || (ownsGroup && other.group === row.group);
    for (const other of rows.filter(follows)) ours.add(other);
  }
  return [...ours].flatMap(({ pid }) => {
    const identity = processIdentity(pid);
    return identity ? { pid, identity } : [];
  });
}

function send(target: KnownProcess, signal: "SIGTERM" | "SIGKILL"): void {
  if (!isRunning(target)) return;
  try {
    process.kill(target.pid, signal);
  } catch {
    // It has just ended, or it now runs as another user and is reported as a survivor.
  }
}

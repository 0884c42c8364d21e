import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { execa } from "execa";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Rises with the time at which a process began. 0 where the system does not say. */
  startOrder: number;
}

/**
 * The processes that run now. Zombies do not count. Windows needs no list: there Node puts each
 * child in a job that ends with its parent.
 */
export async function listProcesses(): Promise<ProcessRow[]> {
  if (process.platform === "linux") {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return pids.flatMap((pid) => rowFromProc(Number(pid)) ?? []);
  }
  return process.platform === "win32" ? [] : listWithPs();
}

/** No process that this one starts has a lower `startOrder`. */
export function ownStartOrder(): number {
  return process.platform === "linux" ? (rowFromProc(process.pid)?.startOrder ?? 0) : 0;
}

/**
 * Those that began with this `NAME=value` in their environment; `NAME=` stands for any value.
 */
export async function withVariable(rows: ProcessRow[], variable: string): Promise<ProcessRow[]> {
  if (rows.length === 0) return [];
  const matches = (entry: string) =>
    variable.endsWith("=") ? entry.startsWith(variable) : entry === variable;
  if (process.platform !== "linux") {
    const lines = await ps("-Eww", "-o", "pid=", "-o", "command=");
    const pids = lines.filter((words) => words.some(matches)).map(([pid]) => Number(pid));
    return rows.filter((row) => pids.includes(row.pid));
  }
  const found: ProcessRow[] = [];
  for (const row of rows) {
    // Unreadable if it has just ended, or is another user's.
    const environment = await readFile(`/proc/${row.pid}/environ`, "latin1").catch(() => "");
    if (environment.split("\0").some(matches)) found.push(row);
  }
  return found;
}

export function descendsFrom(rows: ProcessRow[], pid: number, ancestor: number): boolean {
  const parents = new Map(rows.map((row) => [row.pid, row.parent]));
  for (let current = pid; parents.has(current);) {
    const parent = parents.get(current) ?? 0;
    if (parent === ancestor) return true;
    // A pid can be reused while the list is read, so the chain can be a circle.
    parents.delete(current);
    current = parent;
  }
  return false;
}

function rowFromProc(pid: number): ProcessRow | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return undefined;
  }
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (state === "Z" || state === "X") return undefined;
  return { pid, parent: Number(parent), group: Number(group), startOrder: Number(rest[16]) };
}

export async function listWithPs(): Promise<ProcessRow[]> {
  const lines = await ps("-o", "stat=", "-o", "pid=", "-o", "ppid=", "-o", "pgid=");
  return lines.filter(([state]) => !state?.startsWith("Z")).map((words) => toRow(words.slice(1)));
}

function toRow([pid, parent, group]: string[]): ProcessRow {
  return { pid: Number(pid), parent: Number(parent), group: Number(group), startOrder: 0 };
}

async function ps(...args: string[]): Promise<string[][]> {
  const { stdout } = await execa("/bin/ps", ["-A", ...args], { lines: true });
  return stdout.map((line) => line.trim().split(/\s+/));
}

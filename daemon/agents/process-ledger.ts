import { randomUUID } from "node:crypto";
import type { Logger } from "../host/log";
import { isRunning, type KnownProcess, processIdentity } from "../host/process-identity";
import type { Store } from "../store/store";
import { Table } from "../store/table";
import { endProcesses } from "./end-processes";
import { ownStartOrder } from "./process-table";

export const MARKER_VARIABLE = "AGENT_BRIDGE_PROCESS_FAMILY";

interface FamilyRecord {
  id: string;
  label: string;
  startOrder: number;
  leaders: KnownProcess[];
}

/** A process and all that it starts, which end together. */
export interface ProcessFamily {
  /** Add this to the first process's environment. The others inherit it. */
  env: Record<string, string>;
  /** Records a process that leads its own group (spawn it `detached`). Wait before giving it work. */
  add(pid: number): Promise<void>;
  /** Ends them all, and resolves once they are gone. Never rejects. */
  end(): Promise<void>;
}

/** The stored list of what this daemon started, so that the next one can end it after a crash. */
export class ProcessLedger {
  private readonly families: Table<FamilyRecord>;
  private readonly living = new Set<string>();
  private hasOpened = false;

  constructor(
    private readonly store: Store,
    private readonly log: Logger,
  ) {
    this.families = new Table(store, "process_families", ["leaders"]);
  }

  /** This daemon has started processes, and none is left. */
  get hasEndedAll(): boolean {
    return this.hasOpened && this.living.size === 0;
  }

  /** Ends what the last daemon left, and waits. Call it once, before anything is started. */
  async recover(): Promise<void> {
    await Promise.all(
      this.families.all().map((record) => {
        this.log.info({ family: record.label }, "Ending what the last daemon left");
        return this.end(record);
      }),
    );
  }

  /** Call it before spawning, so that no process ever runs unrecorded. */
  async open(label: string): Promise<ProcessFamily> {
    const id = randomUUID();
    const record: FamilyRecord = { id, label, startOrder: ownStartOrder(), leaders: [] };
    await this.store.write(() => this.families.insert(record));
    this.hasOpened = true;
    this.living.add(id);
    return {
      env: { [MARKER_VARIABLE]: id },
      add: (pid) => this.add(record, pid),
      end: () => this.end(record),
    };
  }

  private async add(record: FamilyRecord, pid: number): Promise<void> {
    const identity = processIdentity(pid);
    if (!identity) return;
    record.leaders = [...record.leaders.filter(isRunning), { pid, identity }];
    const { id, leaders } = record;
    await this.store.write(() => this.families.update({ id }, { leaders }));
  }

  /** A record stays while any of its processes does, so that the next start tries again. */
  private async end({ id, label, leaders, startOrder }: FamilyRecord): Promise<void> {
    try {
      const marker = `${MARKER_VARIABLE}=${id}`;
      const survivors = await endProcesses({ leaders, marker, startOrder });
      if (survivors.length > 0) {
        this.log.warn({ family: label, pids: survivors }, "Some processes could not be ended");
        return;
      }
      await this.store.write(() => this.families.delete({ id }));
      this.living.delete(id);
    } catch (error) {
      this.log.error({ family: label, err: error }, "Could not end a family of processes");
    }
  }
}

/** Only inside `store.write`, on a copy: its processes belong to the daemon that it was taken from. */
export function forgetProcesses(store: Store): void {
  store.run("DELETE FROM process_families");
}

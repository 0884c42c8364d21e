import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AgentFailure } from "../../../daemon/host/agent-failure";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import type { Control } from "./control";
import { isRunning } from "../processes";

interface Stored {
  /** The worker that has it open. */
  writer: number | null;
  history: string[];
}

/** Sessions kept in files, like a real runtime's, which notice a second writer. */
export class Sessions {
  private readonly openIds = new Map<string, string>();

  constructor(private readonly control: Control) {}

  open({ key, resume }: SessionSpec): string {
    const id = (resume as { id: string } | undefined)?.id ?? randomUUID();
    if (this.openIds.get(key) === id) return id;
    if (resume !== undefined && !existsSync(this.file(id))) {
      throw new AgentFailure({ code: "session_lost", message: `Session ${id} is gone.` });
    }
    const stored = resume === undefined ? { writer: null, history: [] } : this.read(id);
    if (stored.writer !== null && stored.writer !== process.pid && isRunning(stored.writer)) {
      this.refuseSecondWriter(key);
    }
    this.release(key);
    this.write(id, { ...stored, writer: process.pid });
    this.openIds.set(key, id);
    this.control.record("opened", { key, sessionId: id });
    return id;
  }

  /** Returns the prompts that came before. */
  addPrompt(id: string, prompt: string): string[] {
    const stored = this.read(id);
    this.write(id, { ...stored, history: [...stored.history, prompt] });
    return stored.history;
  }

  release(key: string): void {
    const id = this.openIds.get(key);
    if (id === undefined) return;
    this.openIds.delete(key);
    if (existsSync(this.file(id))) this.write(id, { ...this.read(id), writer: null });
    this.control.record("released", { key, sessionId: id });
  }

  refuseSecondWriter(key: string): never {
    this.control.record("two_writers", { key });
    throw new Error(`Session ${key} has two writers.`);
  }

  private file(id: string): string {
    return join(this.control.dir, "sessions", `${id}.json`);
  }

  private read(id: string): Stored {
    return JSON.parse(readFileSync(this.file(id), "utf8"));
  }

  private write(id: string, stored: Stored): void {
    writeFileSync(`${this.file(id)}.new`, JSON.stringify(stored));
    renameSync(`${this.file(id)}.new`, this.file(id));
  }
}

import type * as vscode from "vscode";

const KEY = "threadOpenings";
const KEPT = 20;

/** Whom a thread is for, and where it works, until its first request creates it. */
export interface Opening {
  agent?: string;
  folder?: string;
}

/** The latest openings, stored so that a reload does not send a request to another agent. */
export class Openings {
  constructor(private readonly memory: vscode.Memento) {}

  of(thread: string): Opening {
    return new Map(this.stored).get(thread) ?? {};
  }

  async keep(thread: string, opening: Opening): Promise<void> {
    await this.memory.update(KEY, [...this.stored, [thread, opening]].slice(-KEPT));
  }

  private get stored(): [thread: string, opening: Opening][] {
    return this.memory.get(KEY, []);
  }
}

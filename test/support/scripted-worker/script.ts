import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { StoredSession } from "../../../daemon/protocol/stored-session";
import type { Failure, PermissionRequest, TurnEvent } from "../../../daemon/protocol/turn";
import type { Capabilities } from "../../../daemon/protocol/worker";

/** One thing that a turn does. Whatever the steps say, joined, is the turn's answer. */
export type Step =
  /** Streams the text, or each piece of it. */
  | { say: string | string[] }
  | { emit: TurnEvent }
  /**
   * Waits for `release(name)`, or for an interrupt. `busy` keeps reporting activity. One that
   * ignores an interrupt still ends when its session is released, unless it ignores that too.
   */
  | { hold: string; busy?: boolean; ignore?: "interrupt" | "release" }
  /** Blocks the whole worker for ever, as an endless loop would. */
  | { freeze: true }
  | { crash: true }
  | { fail: Failure["code"]; message?: string; resetsAt?: number }
  /** Says the tool's result. */
  | { tool: string; args?: unknown }
  /** Says "allowed" or "denied". */
  | { permission: Partial<PermissionRequest> }
  /** Says the answer, or "no answer". */
  | { question: string; options?: string[] }
  /** Starts a runtime process, and beneath it a tool in a session of its own. See `spawned`. */
  | { spawn: true; ignoreTerm?: boolean }
  /** Writes a file in the turn's folder and hands it over. */
  | { artifact: string; content: string }
  | { structured: unknown }
  /** Says a `Report` as JSON. */
  | { report: true };

export interface Report {
  agent: string;
  generation: number;
  pid: number;
  sessionId: string;
  /** The session's earlier prompts, oldest first. */
  history: string[];
  model?: string;
  cwd: string;
  access: string;
  env: Record<string, string>;
}

/** What a worker does apart from its turns. It is read afresh each time it matters. */
export interface Behaviour {
  start?: "crash" | { fail: Failure["code"] } | { hold: string };
  loggedOut?: boolean;
  capabilities?: Partial<Capabilities>;
  /** What it lists as the user's own. */
  ownSessions?: StoredSession[];
  /** Reading a stored session fails. */
  unreadable?: boolean;
  /** A session's release waits for `release(name)`. */
  holdRelease?: string;
  /** For prompts that hold no script. By default they are echoed. */
  steps?: Step[];
  /** Or an ES module, whose default export is called with the request and the TurnContext. */
  module?: string;
}

/** One line of the journal that all of an agent's workers write. */
export interface Entry {
  type:
    | "started"
    | "opened"
    | "released"
    | "turn"
    | "steered"
    | "holding"
    | "frozen"
    | "spawned"
    | "drained"
    | "two_writers";
  generation: number;
  pid: number;
  [detail: string]: any;
}

const MARK = "@script ";

/** A prompt that makes the worker take these steps. Of several in one prompt, the last counts. */
export function script(...steps: Step[]): string {
  return MARK + JSON.stringify(steps);
}

export function stepsIn(prompt: string): Step[] | undefined {
  const start = prompt.lastIndexOf(MARK);
  if (start < 0) return undefined;
  return JSON.parse(prompt.slice(start + MARK.length).split("\n")[0]);
}

export function readBehaviour(dir: string): Behaviour {
  const file = join(dir, "behaviour.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import type { DaemonClient } from "../../daemon/client/client";
import type { Inquiry, ThreadTurn } from "../../daemon/protocol/conversation";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import type { ParamsOf, ResultOf } from "../../daemon/protocol/method";
import { eventually, TestBridge } from "../support/daemon";
import { type Report, script, ScriptedAgent } from "../support/scripted-worker";
import { turnEnded } from "./converse";

type Methods = typeof conversationMethods;
type SendOptions = Partial<ParamsOf<Methods["send"]>>;

/** The real daemon with two scripted agents: `one`, which may also work in `code`, and `two`. */
export class Rig {
  readonly bridge = new TestBridge();
  readonly one = new ScriptedAgent(join(this.bridge.home, "one"));
  readonly two = new ScriptedAgent(join(this.bridge.home, "two"));
  readonly code = join(this.bridge.home, "code");
  client!: DaemonClient;
  /** The events of threads since the last connect, each with its thread and its id. */
  events: any[] = [];

  constructor(private readonly sessions: object = {}) {
    mkdirSync(join(this.code, "shop"), { recursive: true });
    this.configure();
  }

  configure(one: object = {}): void {
    const agents = {
      one: this.one.section({ roots: [this.code], hot_reload: false, ...one }),
      two: this.two.section({ access: "write", hot_reload: false }),
    };
    this.bridge.writeConfig({ agents, sessions: this.sessions });
  }

  /** Starts the daemon unless it runs. */
  async connect(): Promise<this> {
    this.client = await this.bridge.connect();
    this.events = [];
    await this.client.subscribe({ topic: "thread" }, ({ id, subject, payload }) => {
      this.events.push({ id, thread: subject, ...payload });
    });
    return this;
  }

  call<Name extends keyof Methods>(name: Name, params: ParamsOf<Methods[Name]>) {
    return this.client.call(conversationMethods[name], params) as Promise<ResultOf<Methods[Name]>>;
  }

  send(thread: string, text: string, options: SendOptions = {}): Promise<ThreadTurn> {
    return this.call("send", { thread, text, ...options });
  }

  ended(turn: { id: string }): Promise<ThreadTurn> {
    return turnEnded(this.client, turn);
  }

  async ask(thread: string, text: string, options?: SendOptions): Promise<ThreadTurn> {
    return this.ended(await this.send(thread, text, options));
  }

  /** What the worker knew when it took the thread's next turn. */
  async report(thread: string, options?: SendOptions): Promise<Report> {
    const turn = await this.ask(thread, script({ report: true }), options);
    expect(turn).toMatchObject({ status: "completed" });
    return JSON.parse(turn.answer!);
  }

  /** Sends a turn that runs until `one.release(thread)`, and waits until it has begun. */
  async busy(thread: string, options?: SendOptions): Promise<ThreadTurn> {
    const turn = await this.send(thread, script({ hold: thread }, { say: "done" }), options);
    await this.one.holding(thread);
    return turn;
  }

  inquiry(thread: string): Promise<Inquiry> {
    return eventually(async () => {
      const { inquiries } = await this.call("get", { thread });
      expect(inquiries).not.toEqual([]);
      return inquiries[0];
    });
  }

  /** What workers were sent for this turn, once for each time that one took it. */
  requestsFor({ id }: { id: string }): any[] {
    const entries = [...this.one.journal("turn"), ...this.two.journal("turn")];
    return entries.map(({ request }) => request).filter(({ turnId }) => turnId === id);
  }
}

/** One daemon for a whole file, whose tests keep to threads of their own. */
export function sharedRig(): Rig {
  const rig = new Rig();
  beforeAll(async () => void (await rig.connect()));
  afterAll(() => rig.bridge.dispose());
  return rig;
}

export function ownRig(sessions?: object): Promise<Rig> {
  const rig = new Rig(sessions);
  onTestFinished(() => rig.bridge.dispose());
  return rig.connect();
}
